import type { AnnotatedCall } from '../../annotations/call.ts'
import { commandOf, hasVerb } from '../../annotations/effect.ts'
import { deniesEffect } from '../../annotations/outcome.ts'
import { MAKING_VERBS, MAY_MAKE, UNDOING_WORDS } from '../../annotations/vocabulary.ts'
import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import { withoutNoise } from '../../text/volatile.ts'
import { hasWord, wordSet } from '../../text/words.ts'
import type { Context } from '../detector.ts'
import type { ToolUseOptions } from './options.ts'

interface Write {
  readonly step: Step
  readonly call: AnnotatedCall
  count: number
}

/** What tells a payment or a message from, say, keys that are sent to a terminal. */
const PARTY_KEYS = wordSet('to recipient recipients amount channel email phone')
const QUOTED_LENGTH = 300

/** Finds one thing that is paid, sent or made twice for one request. */
export class DuplicateWrites {
  private readonly writes = new Map<string, Write>()

  constructor(private readonly context: Context<ToolUseOptions>) {}

  add(step: Step, calls: readonly AnnotatedCall[]): void {
    const { annotations, options } = this.context
    // Whoever gives a new turn may have asked for it again.
    const isAskedAnew = () =>
      step.previous?.first.traceId !== step.first.traceId ||
      annotations.inputs(step).some(({ role, author }) => role === 'user' && author !== 'tool' && author !== 'harness')
    if (this.writes.size > 0 && isAskedAnew()) this.writes.clear()
    for (const call of calls) {
      const { name, action, outcome } = call
      if (outcome !== 'succeeded' || call.effect === 'reads' || !action.key) continue
      if (hasVerb(name, action.fields, UNDOING_WORDS)) this.writes.clear()
      if (!makesSomething(call) || options.repeatable_tools.includes(name)) continue
      const first = this.writes.get(action.key)
      if (!first) this.writes.set(action.key, { step, call, count: 1 })
      else if (tookEffectAgain(first.call, call)) this.report(first, step, call)
    }
  }

  private report(first: Write, step: Step, call: AnnotatedCall): void {
    const count = ++first.count
    // A model that asks for two at once has counted them.
    const isWarning = step !== first.step
    this.context.report({
      kind: 'duplicate_write',
      severity: isWarning ? 'warning' : 'info',
      confidence: isWarning ? 0.8 : 0.3,
      onset: first.step.first,
      key: `duplicate_write ${call.action.key}`,
      at: step.last,
      subject: call.name,
      count,
      message: `${call.name} went through ${count} times with the same arguments, first at step ${first.step.index + 1} and last at step ${step.index + 1}.`,
      evidence: {
        arguments: excerpt(call.arguments ?? '', QUOTED_LENGTH),
        results: [first.call, call].map(({ content }) => excerpt(content?.text ?? '', QUOTED_LENGTH)),
      },
    })
  }
}

function makesSomething({ name, action: { fields }, effect, purpose }: AnnotatedCall): boolean {
  if (purpose !== undefined || fields.length === 0 || commandOf(fields) !== undefined) return false
  return effect === 'sends' || (fields.length > 1 && (hasWord(name, MAKING_VERBS) || hasWord(name, MAY_MAKE)))
}

/** A service that saw the duplicate gives the same id again, or says so. */
function tookEffectAgain(first: AnnotatedCall, again: AnnotatedCall): boolean {
  const [before = '', now = ''] = [first, again].map(({ content }) => withoutNoise(content?.text ?? ''))
  if (deniesEffect(now)) return false
  if (before !== now) return first.content?.key === again.content?.key
  const values = again.action.fields.reduce((text, field) => text.replaceAll(field.text, ''), now)
  return (
    again.effect === 'sends' && !/\d/.test(values) && again.action.fields.some(({ key }) => hasWord(key, PARTY_KEYS))
  )
}
