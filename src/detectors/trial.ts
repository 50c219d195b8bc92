import { Annotations } from '../annotations/index.ts'
import { annotationsSchema } from '../annotations/settings.ts'
import { Caches } from '../support/caches.ts'
import { UserError } from '../support/errors.ts'
import { nearest } from '../support/suggest.ts'
import type { Detector, HistoryCheck, ModelContext, Processor } from './detector.ts'
import type { AnyOptions, PlannedDetector } from './plan.ts'

const HANDLERS = ['onOperation', 'onStep', 'onAgentEnd', 'onProposal'] as const

/**
 * Starts each check once on an empty history, to see what it listens for. A check that could never be called is
 * refused, since it would otherwise stay silent on every run.
 */
export function planDetector(detector: Detector, options: AnyOptions): PlannedDetector {
  const stepReaders = new Set<HistoryCheck<AnyOptions>>()
  for (const [index, check] of detector.checks.entries()) {
    if (check.scope === 'service') continue
    const trial = tryStart(check, options)
    const fault = trial && faultOf(trial.processor, check)
    if (fault) throw new UserError(`The detector ${detector.name} cannot work: its check ${index + 1} ${fault}.`)
    if (check.scope === 'run' && (!trial || (trial.processor as Processor<unknown>).onStep)) stepReaders.add(check)
  }
  return { detector, options, stepReaders }
}

/** Undefined where it throws. It may need a model to start, and a real failure shows on its traces. */
function tryStart(check: HistoryCheck<AnyOptions>, options: AnyOptions): { processor: unknown } | undefined {
  const ignore = (): void => {}
  const history = { operations: [], steps: [] }
  const caches = new Caches()
  const annotations = new Annotations({ annotationSettings: annotationsSchema.parse({}), caches })
  const catalog = { costOf: ignore, contextWindowOf: ignore, inputLimitOf: ignore }
  const context = {
    options,
    history,
    agent: {},
    annotations,
    caches,
    catalog,
    report: ignore,
    retract: ignore,
    checked: ignore,
    skipped: ignore,
  }
  try {
    const processor: unknown = check.start(context as unknown as ModelContext<AnyOptions>)
    if (processor instanceof Promise) processor.catch(ignore)
    return { processor }
  } catch {
    return undefined
  }
}

function faultOf(processor: unknown, { tier }: HistoryCheck<AnyOptions>): string | undefined {
  if (processor instanceof Promise) return 'has an async `start`, which must return its processor at once'
  if (typeof processor !== 'object' || processor === null) return 'has a `start` that returns no processor'
  const members = processor as Record<string, unknown>
  for (const name of Object.keys(members)) {
    const meant = /^on[A-Z_]/.test(name) && typeof members[name] === 'function' ? nearest(name, HANDLERS) : undefined
    if (meant && members[meant] === undefined) return `has \`${name}\`, which is never called. Name it \`${meant}\``
  }
  const judges = members.onProposal
  if (judges && (tier !== 'text' || judges.constructor.name === 'AsyncFunction'))
    return 'has an `onProposal` that could not answer at once. It must be synchronous, and in a text check'
  const waiting = HANDLERS.find((name) => tier === 'text' && members[name]?.constructor.name === 'AsyncFunction')
  if (waiting) return `has an async \`${waiting}\`, which nothing waits for in a text check. Give it \`tier: 'model'\``
  const prototype = Object.getPrototypeOf(processor)
  const hasMembers = Object.keys(members).length > 0 || (prototype !== Object.prototype && prototype !== null)
  // An empty object is how a check stands aside under some options.
  if (hasMembers && !HANDLERS.some((name) => name in members)) return `has none of ${HANDLERS.join(', ')}`
  return undefined
}
