import { answerOf } from '../annotations/answer.ts'
import { withoutHarnessText } from '../annotations/harness.ts'
import type { AnnotationServices } from '../annotations/index.ts'
import { openingPromptOf, shortDigestOf } from '../annotations/system-prompt.ts'
import { textOf } from '../dialects/message-text.ts'
import type { AgentOperation, ModelOperation, Operation } from '../dialects/operation.ts'
import type { Dimensions } from '../findings/dimensions.ts'
import { maskedExcerpt } from '../findings/mask.ts'
import type { Ending } from '../findings/trace-summary.ts'
import { compareEntries, type Entry, outermost } from '../history/order.ts'
import type { EntryChange, TraceHistory } from '../history/trace-history.ts'
import { getOrCreate } from '../support/maps.ts'
import { detached } from '../support/text.ts'

type Exchange = ModelOperation | AgentOperation

/** What a list of runs says of one trace: what it was asked, what it ran on, and how it ended. */
export class Outline {
  /** The model calls and agents' spans, by span id. */
  private readonly entries = new Map<string, Entry>()
  private readonly models = new Ranking()
  private readonly prompts = new Ranking()
  private outerAgent: AgentOperation | undefined
  private firstAsked: Exchange | undefined
  private lastCall: Entry | undefined
  /** One of those three may have been replaced by a span that no longer qualifies. */
  private isStale = false
  private shown: { readonly source: Exchange; readonly text: string | null } | undefined

  constructor(
    private readonly history: TraceHistory,
    private readonly services: AnnotationServices,
  ) {}

  change({ after }: EntryChange): void {
    const { operation } = after
    const before = this.entries.get(operation.spanId)
    if (before === after) return
    if (before) {
      this.entries.delete(operation.spanId)
      this.count(before.operation, -1)
      this.isStale ||=
        before === this.lastCall || before.operation === this.firstAsked || before.operation === this.outerAgent
    }
    if (operation.kind !== 'model' && operation.kind !== 'agent') return
    this.entries.set(operation.spanId, after)
    this.count(operation, 1)
    this.consider(after)
  }

  /** A dimension that a span states comes before the model and the prompt that most calls used. */
  get dimensions(): Dimensions {
    this.refresh()
    const instructions = this.outerAgent?.instructions
    const model = this.models.first
    const prompt = this.prompts.first ?? (instructions && shortDigestOf(instructions, this.services.caches))
    return { ...(model && { model }), ...(prompt && { prompt }), ...this.history.stated.values }
  }

  get firstMessage(): string | null {
    this.refresh()
    const source = this.firstAsked
    if (!source) return null
    if (this.shown?.source !== source) this.shown = { source, text: this.messageIn(source) }
    return this.shown.text
  }

  get ending(): Ending {
    this.refresh()
    const { root } = this.history
    if (!root) return 'open'
    const call = this.lastCall?.operation as ModelOperation | undefined
    if (root.error || this.outerAgent?.error || call?.error) return 'failed'
    if (call?.finishReason === 'length') return 'truncated'
    const last = call?.output || call?.finishReason ? call : this.outerAgent
    if (last?.output) return answerOf(last, this.services.caches)?.trim() ? 'answered' : 'unanswered'
    if (call?.finishReason === 'stop') return 'answered'
    // The last call may have been to a final tool, whose name was not captured.
    return 'unknown'
  }

  private consider(entry: Entry): void {
    const operation = entry.operation as Exchange
    if (operation.kind === 'agent') this.outerAgent = outermost(this.outerAgent, operation)
    else if (!this.lastCall || compareEntries(entry, this.lastCall) > 0) this.lastCall = entry
    const isEarlier = outermost(this.firstAsked, operation) === operation
    if (isEarlier && operation.input?.some(({ role }) => role === 'user')) this.firstAsked = operation
  }

  private refresh(): void {
    if (!this.isStale) return
    this.isStale = false
    this.outerAgent = undefined
    this.firstAsked = undefined
    this.lastCall = undefined
    for (const entry of this.entries.values()) this.consider(entry)
  }

  private count(operation: Operation, sign: 1 | -1): void {
    if (operation.kind !== 'model' || operation.isOutputOnly) return
    const tokens = operation.usage?.inputTokens ?? 0
    const prompt = openingPromptOf(operation)
    if (operation.model) this.models.count(operation.model, tokens, sign)
    if (prompt) this.prompts.count(shortDigestOf(prompt, this.services.caches), tokens, sign)
  }

  /** The earlier turns of a conversation are sent again, and a harness puts its notes first, so the last is the new one. */
  private messageIn({ input = [] }: Exchange): string | null {
    const { annotationSettings, caches } = this.services
    for (const message of input.toReversed()) {
      const text = message.role === 'user' && withoutHarnessText(textOf([message]) ?? '', annotationSettings).trim()
      if (text) return maskedExcerpt(text, caches)
    }
    return null
  }
}

const MAX_NAME_LENGTH = 200

/** Which name most calls had. Of equals it is the one with the most input, so that a guard's small call does not win. */
class Ranking {
  private readonly uses = new Map<string, { calls: number; tokens: number }>()

  count(name: string, tokens: number, sign: 1 | -1): void {
    const use = getOrCreate(this.uses, name, () => ({ calls: 0, tokens: 0 }))
    use.calls += sign
    use.tokens += sign * tokens
    if (use.calls === 0) this.uses.delete(name)
  }

  get first(): string | undefined {
    let best: { name: string; calls: number; tokens: number } | undefined
    for (const [name, { calls, tokens }] of this.uses)
      if (!best || (calls - best.calls || tokens - best.tokens || (name < best.name ? 1 : -1)) > 0)
        best = { name, calls, tokens }
    return best && detached(best.name.slice(0, MAX_NAME_LENGTH).toWellFormed())
  }
}
