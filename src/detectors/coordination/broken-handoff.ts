import { startsHistory } from '../../annotations/inputs.ts'
import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { ToolOperation } from '../../dialects/operation.ts'
import { CLOCK_SLACK_NS } from '../../history/placement.ts'
import { excerpt } from '../../support/text.ts'
import { type Slot, slotsIn } from '../../text/slots.ts'
import { shareIn } from '../../text/terms.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { MIN_QUOTED_LENGTH, QUOTED_LENGTH } from '../loop/agents/invocations.ts'
import { bearsName, type Circumstances, isGap } from './gaps.ts'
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
const MAX_HOLES = 5
const NO_TASK: Slot = { form: 'blank', value: '', label: '', lineNumber: 1, line: '', isLast: false }

/** Looks at the first input of each agent of a trace, for a gap where the work of those before it should be. */
export class Handovers {
  private deliveries: Delivery[] = []
  private results: string[] = []
  private askers: Move[] = []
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
    // Messages that are all empty read as none.
    const isCaptured = operation.input ?? (operation.instructions && operation.output && this.latest?.operation.input)
    if (isOpening && isCaptured && this.latest && isAnother(this.latest, move)) this.check(move)
    this.first ??= move
    this.latest = move
    const { annotations } = this.context
    const asks = annotations.callsIn(operation).length > 0
    if (asks) this.askers = [...this.askers.slice(1 - RECENT), move]
    const hasEnded = operation.error ?? (operation.output && !asks)
    const text = annotations.answer(operation) ?? (hasEnded ? '' : undefined)
    if (text !== undefined) this.deliveries = [...this.deliveries.slice(1 - RECENT), { ...move, text: text.trim() }]
  }

  private check(move: Move): void {
    const { operation } = move
    const asked = operation.input?.filter(({ role }) => role === 'user') ?? []
    const [task = '', prompt = ''] = [textOf(asked), promptOf(operation)]
    const isBlank = asked.length > 0 && task.trim() === '' && partsOf(asked, 'media').length === 0
    const hasNoTask = !operation.gaps && (isBlank || (operation.kind === 'model' && !operation.input))
    const { unfilled, hasContent } = slotsIn(task)
    const slots = [
      ...(hasNoTask ? [NO_TASK] : unfilled).map((slot) => ({ ...slot, where: 'its task' })),
      ...slotsIn(prompt).unfilled.map((slot) => ({ ...slot, where: 'its system prompt' })),
    ]
    if (slots.length === 0) return
    // A router's one word is not meant to be passed on.
    const earlier = this.deliveries
      .filter(({ text }) => text === '' || Buffer.byteLength(text) >= MIN_QUOTED_LENGTH)
      .filter((each) => each.operation.endNs <= operation.startNs + CLOCK_SLACK_NS && isAnother(each, move))
    const lost = this.missingFrom(`${task}\n${prompt}`, earlier)
    let state: Circumstances['lost'] = earlier.length === 0 ? 'nothing_yet' : 'none'
    if (lost.length > 0) state = lost.at(-1) === earlier.at(-1) ? 'latest' : 'earlier'
    const holes = slots.flatMap((slot): Hole[] => {
      const from = lost.findLast(({ member }) => bearsName(slot, member.whole.name))
      const isBare = slot.where === 'its task' && !hasContent
      const isHole = isGap(slot, { isNamed: from !== undefined, isBare, isBriefed: this.isBriefed(slot), lost: state })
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

  private isBriefed({ line }: Slot): boolean {
    const calls = this.askers.flatMap(({ operation }) => this.context.annotations.callsIn(operation))
    return calls.some(({ action }) => action.fields.some(({ text }) => text.includes(line)))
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
    const more = holes.length > 1 ? ` The prompt has ${holes.length} such gaps.` : ''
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
