import { startsHistory } from '../../annotations/inputs.ts'
import { ANSWER_CUE, WORK_WORDS } from '../../annotations/vocabulary.ts'
import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { ToolOperation } from '../../dialects/operation.ts'
import { CLOCK_SLACK_NS } from '../../history/placement.ts'
import { excerpt } from '../../support/text.ts'
import { type Slot, slotsIn } from '../../text/slots.ts'
import { shareIn } from '../../text/terms.ts'
import { nameWords } from '../../text/words.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { QUOTED_LENGTH } from '../loop/agents/invocations.ts'
import type { Options } from './options.ts'
import { isAnother, type Move, namesOf, promptOf } from './team.ts'
import { gistOf } from './words.ts'

/** What an agent gave back. Empty where it failed, or had nothing to say. */
interface Delivery extends Move {
  readonly text: string
}

interface Hole extends Slot {
  readonly where: string
  /** Whose work is missing. */
  readonly from: Delivery | undefined
}

const CONFIDENCE = 0.8
const RECENT = 8
/** With this share of its words there, an answer was passed on in other words. */
const DELIVERED_SHARE = 0.6
/** `researcher` and `research`. */
const STEM_LENGTH = 5
const GENERIC_NAME = /^(?:agent|assistant|worker|node|task|step)/
const SENTENCE = /\S+ \S+ \S+|\p{sc=Han}.{5}/u
const MAX_HOLES = 5

/** Looks at the first input of each agent of a trace, for a gap where the work of those before it should be. */
export class Handovers {
  private deliveries: Delivery[] = []
  private results: string[] = []
  private first: Move | undefined
  private latest: Move | undefined
  /** Lines that an agent was given when nothing was missing, and so are meant as they are. */
  private readonly intended = new Set<string>()
  private readonly reported = new Map<string, { readonly onset: Move; count: number }>()

  constructor(private readonly context: Context<Options>) {}

  addResult({ result }: ToolOperation): void {
    if (result !== undefined) this.results = [...this.results.slice(1 - RECENT), result]
  }

  add(move: Move): void {
    const { operation } = move
    const isOpening = operation.kind === 'agent' || startsHistory(operation)
    if (isOpening && operation.input && this.latest && isAnother(this.latest, move)) this.check(move)
    this.first ??= move
    this.latest = move
    const { annotations } = this.context
    const hasEnded = operation.error ?? (operation.output && annotations.callsIn(operation).length === 0)
    const text = annotations.answer(operation) ?? (hasEnded ? '' : undefined)
    if (text !== undefined) this.deliveries = [...this.deliveries.slice(1 - RECENT), { ...move, text: text.trim() }]
  }

  private check(move: Move): void {
    const { operation } = move
    const asked = operation.input?.filter(({ role }) => role === 'user') ?? []
    const [task = '', prompt = ''] = [textOf(asked), promptOf(operation)]
    const hasNoTask = asked.length > 0 && task.trim() === '' && partsOf(asked, 'media').length === 0 && !operation.gaps
    const { unfilled, hasContent } = slotsIn(task)
    const slots = [
      ...(hasNoTask ? [NO_TASK] : unfilled).map((slot) => ({ ...slot, where: 'its task' })),
      ...slotsIn(prompt).unfilled.map((slot) => ({ ...slot, where: 'its system prompt' })),
    ]
    if (slots.length === 0) return
    const earlier = this.deliveries.filter(
      (each) => each.operation.endNs <= operation.startNs + CLOCK_SLACK_NS && isAnother(each, move),
    )
    const lost = this.missingFrom(`${task}\n${prompt}`, earlier)
    const holes = slots.flatMap((slot): Hole[] => {
      const from = lost.findLast((delivery) => names(slot, delivery))
      const isBare = slot.where === 'its task' && !hasContent
      const isLatestLost = lost.length > 0 && lost.at(-1) === earlier.at(-1)
      const isHole = from
        ? !isCue(slot)
        : standsForWork(slot, { isBare, isLatestLost, isAnyLost: lost.length > 0, isFirst: earlier.length === 0 })
      if (lost.length === 0 && !isHole) this.intended.add(slot.line)
      return isHole && !this.isIntended(slot) ? [{ ...slot, from: from ?? lost.at(-1) }] : []
    })
    if (holes.length > 0) this.report(move, holes.slice(0, MAX_HOLES))
  }

  private missingFrom(given: string, deliveries: readonly Delivery[]): Delivery[] {
    const { caches } = this.context
    const gist = new Set(gistOf(given, caches))
    const isThere = (text: string): boolean =>
      text !== '' &&
      (given.includes(text.slice(0, QUOTED_LENGTH)) || shareIn(gistOf(text, caches), gist) >= DELIVERED_SHARE)
    return deliveries.filter(({ text }) => !isThere(text))
  }

  /** A placeholder that the user, a tool or an agent's answer brought is what the work is about. */
  private isIntended({ line, value, form }: Slot): boolean {
    if (line === '') return false
    const first = this.first?.operation
    const opening = [textOf(first?.input) ?? '', first?.instructions ?? '']
    const sources = [...opening, ...this.results, ...this.deliveries.map(({ text }) => text)]
    const quote = form === 'blank' ? line : value
    const isInSource = (text: string): boolean =>
      value === '' ? text.split('\n').some((each) => each.trim() === line) : text.includes(quote)
    return this.intended.has(line) || (value === '' ? opening : sources).some(isInSource)
  }

  private report(move: Move, holes: readonly Hole[]): void {
    const [hole] = holes as [Hole]
    const known = this.reported.get(hole.line) ?? { onset: move, count: 0 }
    this.reported.set(hole.line, known)
    const shown = (each: Hole): string => (each.value === '' ? 'nothing' : `\`${excerpt(each.value, 80)}\``)
    const after = hole.label ? ` for "${excerpt(hole.label, 80)}"` : ''
    const [source] = hole.from ? namesOf([hole.from.member]) : []
    const work = source === undefined ? "another agent's work" : `the work of ${source}`
    const cause = hole.from?.text === '' ? ', which gave none back' : ''
    const more =
      holes.length > 1
        ? ` So it is with ${holes
            .slice(1)
            .map((each) => excerpt(each.line, 80))
            .join('; ')}.`
        : ''
    this.context.report({
      kind: 'broken_handoff',
      severity: 'warning',
      confidence: CONFIDENCE,
      onset: known.onset.operation,
      key: 'broken_handoff',
      at: move.operation,
      subject: excerpt(hole.value || hole.line, 80) || undefined,
      count: ++known.count,
      message: `In line ${hole.lineNumber} of ${hole.where}, the agent was given ${shown(hole)}${after}, in place of ${work}${cause}.${more}`,
      evidence: evidenceOf('changed_fields', {
        fields: holes.map(({ where, lineNumber, line, from }) => ({
          field: `line ${lineNumber} of ${where}`,
          before: from && excerpt(from.text),
          after: excerpt(line),
          from_span_id: from?.operation.spanId,
        })),
      }),
    })
  }
}

const NO_TASK: Slot = { form: 'blank', value: '', label: '', lineNumber: 1, line: '', isLast: false }

/** Whether a slot bears the name of the agent that made a delivery. */
function names({ label = '', value }: Slot, { member }: Delivery): boolean {
  const stems = (text: string): string[] =>
    nameWords(text).flatMap((word) => (word.length < 4 || GENERIC_NAME.test(word) ? [] : word.slice(0, STEM_LENGTH)))
  const own = stems(member.whole.name ?? '')
  return stems(`${label} ${value}`).some((stem) => own.includes(stem))
}

/** `Summary:` at the end asks for one. */
function isCue({ value, isLast, label = '' }: Slot): boolean {
  return value === '' && isLast && ANSWER_CUE.test(label)
}

interface Circumstances {
  /** The task is no more than an instruction. */
  readonly isBare: boolean
  readonly isLatestLost: boolean
  readonly isAnyLost: boolean
  /** No agent has answered yet, so its task comes from one that is still at work. */
  readonly isFirst: boolean
}

/** The less a slot's form says that something is missing, the more the rest of the run must. */
function standsForWork(slot: Slot, { isBare, isLatestLost, isAnyLost, isFirst }: Circumstances): boolean {
  const { form, value, label } = slot
  const isWholeTask = isBare && label === '' && slot.lineNumber === 1
  if (isWholeTask) return isFirst || isLatestLost
  if (form === 'printed') return label !== undefined || isAnyLost
  const isOfWork = WORK_WORDS.test(nameWords(`${label ?? ''} ${value}`).join(' '))
  if (form === 'placeholder' && /^(?:\$?\{\{|\$\{)/.test(value) && label !== undefined && isOfWork)
    return isAnyLost || isFirst
  if (value === 'undefined' && label !== undefined && isOfWork) return isAnyLost
  if (!isLatestLost || isCue(slot)) return false
  if (label === undefined) return isOfWork || isBare
  if (form === 'placeholder' && /^(?:\$?\{\{|\$\{)/.test(value)) return true
  return isOfWork || (isBare && (!slot.isLast || SENTENCE.test(label)))
}
