import type { Step } from '../history/step.ts'
import { flatMap, mapDefined } from '../support/arrays.ts'
import type { Caches } from '../support/caches.ts'
import { leavesOfText } from '../text/leaves.ts'
import type { AnnotatedCall } from './call.ts'
import type { Input } from './inputs.ts'
import type { Novelty } from './novelty.ts'
import { SeenContent } from './novelty.ts'

/** How far one agent's results have been compared with those before them. */
export interface Reading {
  readonly seen: SeenContent
  readonly novelty: Map<AnnotatedCall, Novelty>
  readonly withNewView: Set<Step>
}

interface StepReader {
  calls(step: Step): readonly AnnotatedCall[]
  inputs(step: Step): readonly Input[]
}

const READINGS = {}
/** A reminder or a step counter is shorter. */
const MIN_VIEW_LENGTH = 200
/** A long page changes by less with its clock and its advertisements. */
const MIN_NEW_SHARE = 0.05
const WRAPPED_RESULT_GROWTH = 1.5
const MIN_OWN_WORDS_LENGTH = 12
const MAX_OWN_WORDS = 16

/** Takes in an agent's steps up to this one, going on from wherever an earlier call stopped. */
export function readUpTo(step: Step, steps: StepReader, caches: Caches): Reading {
  if (step.isProposed) throw new Error('A proposed call has no result yet, so nothing in it can be new.')
  const unread: Step[] = []
  let known: Reading | undefined
  for (let earlier: Step | undefined = step; earlier && !known; earlier = earlier.previous) {
    known = caches.besideIfAny(READINGS, earlier)
    if (!known) unread.push(earlier)
  }
  const reading = known ?? { seen: new SeenContent(caches), novelty: new Map(), withNewView: new Set() }
  for (const next of unread.reverse()) {
    caches.beside(READINGS, next, () => reading)
    if (showsNewView(next, steps, reading.seen)) reading.withNewView.add(next)
    for (const each of steps.calls(next)) reading.novelty.set(each, reading.seen.add(each, next.index))
  }
  return reading
}

function showsNewView(step: Step, steps: StepReader, seen: SeenContent): boolean {
  const { previous } = step
  if (!previous || previous.calls.length === 0) return false
  const shown = mapDefined(steps.inputs(step), ({ author, role, ownText, callId, tool }) =>
    role !== 'system' && (author === 'harness' || author === 'tool') && callId === undefined && tool === undefined
      ? ownText
      : undefined,
  ).join('\n')
  // Results that come as turns have been taken in with their calls.
  const resultsLength = previous.calls.reduce(
    (sum, { result, error }) => sum + (result ?? error?.message ?? '').length,
    0,
  )
  if (shown.length < MIN_VIEW_LENGTH + WRAPPED_RESULT_GROWTH * resultsLength) return false
  const said = [
    previous.text ?? '',
    ...flatMap(previous.calls, (call) => leavesOfText(call.arguments ?? '').map(({ text }) => text)),
  ]
  const ownWords = said.filter(({ length }) => length >= MIN_OWN_WORDS_LENGTH).slice(0, MAX_OWN_WORDS)
  return seen.addView(shown, ownWords, step.index) >= Math.max(MIN_VIEW_LENGTH, MIN_NEW_SHARE * shown.length)
}
