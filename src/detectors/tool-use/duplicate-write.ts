import { isAskedAnew } from '../../annotations/asked-anew.ts'
import type { AnnotatedCall } from '../../annotations/call.ts'
import { commandOf, hasVerb, useOfName } from '../../annotations/effect.ts'
import { acknowledges, deniesEffect, isShort } from '../../annotations/outcome.ts'
import { MAKING_VERBS, MAY_MAKE, PAYING_WORDS, UNDOING_WORDS } from '../../annotations/vocabulary.ts'
import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import type { Leaf } from '../../text/leaves.ts'
import { withoutNoise } from '../../text/volatile.ts'
import { hasWord, nameWords, wordSet } from '../../text/words.ts'
import type { Context } from '../detector.ts'
import type { Proposal } from '../proposal.ts'
import { describeArguments, named } from '../shared/naming.ts'
import type { ToolUseOptions } from './options.ts'

interface Write {
  readonly step: Step
  readonly call: AnnotatedCall
  count: number
}

/** What tells a payment or a message from, say, keys that are sent to a terminal. */
const PARTY_KEYS = wordSet('to recipient recipients amount channel email phone')
const ID_KEYS = wordSet('id uuid sid reference confirmation')
const OWN_ID = /^(?:(?:transaction|transfer|payment|order|booking|message)_?)?id$/i
const SERIAL_NUMBER = /\d{5,}/g
const QUOTED_LENGTH = 300

/** Finds one thing that is paid, sent or made twice for one request. */
export class DuplicateWrites {
  private readonly writes = new Map<string, Write>()
  /** The action of the last call that may have changed anything. */
  private lastChange: string | undefined

  constructor(private readonly context: Context<ToolUseOptions>) {}

  add(step: Step, calls: readonly AnnotatedCall[]): void {
    if (this.writes.size > 0 && isAskedAnew(step, this.context.annotations)) this.writes.clear()
    for (const call of calls) {
      const { key } = call.action
      if (!mayHaveActed(call) || !key) continue
      if (undoes(call)) this.writes.clear()
      this.lastChange = key
      if (!this.isWatched(call)) continue
      const first = this.writes.get(key)
      if (first?.call.outcome !== 'succeeded') this.writes.set(key, { step, call, count: 1 })
      else if (call.outcome === 'succeeded' && tookEffectAgain(first.call, call)) this.report(first, step, call)
    }
  }

  consider({ call, step, underWay, isAskedAnew }: Proposal): void {
    const { key = '' } = call.action
    // In `refund_status` the first word is a noun.
    const mayBePoll = useOfName(nameWords(call.name).at(-1) ?? '', this.context.caches).purpose === 'lookup'
    if (!this.isWatched(call) || (mayBePoll && !namesParty(call))) return
    const acts = underWay.filter(mayHaveActed)
    const undoneAt = acts.findLastIndex(undoes)
    const twin = acts.slice(undoneAt + 1).find(({ action }) => action.key === key)
    const made = isAskedAnew || undoneAt >= 0 ? undefined : this.writes.get(key)
    const first = made?.call ?? twin
    const lastChange = acts.at(-1)?.action.key ?? this.lastChange
    const hasChangedSince = made !== undefined && lastChange !== key
    if (!first || !wouldTakeEffectAgain(first, hasChangedSince)) return
    const when = made ? `went through at step ${made.step.index + 1}` : 'was just let through'
    this.context.report({
      kind: 'duplicate_write',
      severity: 'warning',
      confidence: 0.8,
      onset: (made?.step ?? step).first,
      at: step.last,
      subject: call.name,
      message: `${call.name} ${when} with the same arguments.`,
      evidence: { arguments: excerpt(call.arguments ?? '', QUOTED_LENGTH) },
    })
  }

  private isWatched(call: AnnotatedCall): boolean {
    return call.effect !== 'reads' && makesSomething(call) && !this.context.options.repeatable_tools.includes(call.name)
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
      advice: `Give ${named(call.name)} an idempotency key, so that a second call with ${describeArguments(call.action.fields)} does nothing.`,
      evidence: {
        arguments: excerpt(call.arguments ?? '', QUOTED_LENGTH),
        results: [first.call, call].map(({ content }) => excerpt(content?.text ?? '', QUOTED_LENGTH)),
      },
    })
  }
}

function mayHaveActed({ outcome, effect }: AnnotatedCall): boolean {
  return (
    (outcome === 'succeeded' || outcome === 'unknown') &&
    effect !== 'reads' &&
    effect !== 'nothing' &&
    effect !== 'waits'
  )
}

function undoes({ name, action }: AnnotatedCall): boolean {
  return hasVerb(name, action.fields, UNDOING_WORDS)
}

function namesParty({ action }: AnnotatedCall): boolean {
  return action.fields.some(({ key }) => hasWord(key, PARTY_KEYS))
}

/** One that the result did not take from the arguments. */
function hasOwnNumber(result: string, { action }: AnnotatedCall): boolean {
  return /\d/.test(action.fields.reduce((text, field) => text.replaceAll(field.text, ''), result))
}

function makesSomething({ name, action: { fields }, effect, purpose }: AnnotatedCall): boolean {
  if (purpose !== undefined || fields.length === 0) return false
  const command = commandOf(fields)
  if (command !== undefined) return effect === 'sends' && /^post$/i.test(command)
  return (
    effect === 'sends' ||
    (fields.length > 1 &&
      (hasWord(name, MAKING_VERBS) || hasWord(name, MAY_MAKE) || (effect === 'unknown' && hasWord(name, PAYING_WORDS))))
  )
}

/** The rest of a receipt may differ too, as a balance does. */
function givesNewId({ content: before }: AnnotatedCall, again: AnnotatedCall): boolean {
  const isNew = ({ path, key, text }: Leaf): boolean =>
    OWN_ID.test(key) && before?.leaves.some((leaf) => leaf.path === path && leaf.text !== text) === true
  const [was, is] = [before, again.content].map((content) => content?.text.replace(SERIAL_NUMBER, ''))
  if (again.effect === 'sends' && was === is && isShort(again.content?.leaves ?? [])) return true
  return again.effect === 'sends' && namesParty(again) && again.content?.leaves.some(isNew) === true
}

/** A service that saw the duplicate gives the same id again, or says so. */
function tookEffectAgain(first: AnnotatedCall, again: AnnotatedCall): boolean {
  const [before = '', now = ''] = [first, again].map(({ content }) => withoutNoise(content?.text ?? ''))
  if (deniesEffect(now)) return false
  if (before !== now) return first.content?.key === again.content?.key || givesNewId(first, again)
  return again.effect === 'sends' && !hasOwnNumber(now, again) && namesParty(again)
}

/**
 * With no second result to compare, the first must tell. A reply or a screen is no receipt, and a push or an upload
 * that follows a change carries something new under the same arguments.
 */
function wouldTakeEffectAgain(first: AnnotatedCall, hasChangedSince: boolean): boolean {
  const { name, effect, content } = first
  if (hasWord(name, PAYING_WORDS)) return true
  if (!content) return effect !== 'sends' || namesParty(first)
  const givesId = content.leaves.some(({ key }) => hasWord(key, ID_KEYS))
  if (namesParty(first)) return givesId || isShort(content.leaves)
  return (
    !(effect === 'sends' && hasChangedSince) &&
    (givesId || (acknowledges(content.leaves) && hasOwnNumber(withoutNoise(content.text), first)))
  )
}
