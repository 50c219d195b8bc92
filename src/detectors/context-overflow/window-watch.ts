import type { ModelOperation } from '../../dialects/operation.ts'
import type { TokenCounter } from '../../models/tokens.ts'
import { hasOwnTokenizer } from '../../models/tokens.ts'
import { excerpt, formatCount, plural } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { adviceOnFilling, adviceOnOverhead } from './advice.ts'
import { breakdownOf, countSystemPrompt, type Limit, ownUsageOf, sizeOfCall, systemMessagesOf } from './call-size.ts'
import { lengthErrorOf } from './length-error.ts'
import type { Options } from './options.ts'
import { findSilentCut, type SilentCut } from './silent-cut.ts'

type Level = 'predicted' | 'warning' | 'critical' | 'overflow'

const CALLS_FOR_RATE = 4
/** A call that succeeded with this many times the window shows that we have the window wrong. */
const DISPROVING_SHARE = 1.25
const CONFIDENCE = { refused: 0.99, cut: 0.85, reported: 0.95, counted: 0.9, estimated: 0.75, predicted: 0.7 }

const NO_SIZE = 'A model call has neither token usage nor its input: have the instrumentation record either.'
const ONLY_A_SUM = "A span's usage adds up several model calls, and its input was not captured."

const percent = (share: number): string => `${Math.floor(share * 100)}%`

/** Follows one agent's calls to one model. However often the window fills, that is one finding, at its worst. */
export class WindowWatch {
  private readonly recent: ModelOperation[] = []
  private filling?: { readonly incident: Incident; readonly rank: number }
  private overhead?: Incident
  private disprovedBy?: number

  constructor(
    private readonly context: Context<Options>,
    private readonly model: string,
  ) {}

  observe(call: ModelOperation): void {
    const limit = this.limitFor(call)
    const error = lengthErrorOf(call)
    if (error !== undefined) {
      this.context.checked()
      this.reportRefusal(call, limit?.tokens, error)
      return
    }
    const hasSize = ownUsageOf(call)?.inputTokens !== undefined || call.input !== undefined
    if (hasSize && this.recent.push(call) > CALLS_FOR_RATE) this.recent.shift()
    const cut = hasSize ? findSilentCut(this.recent, this.counter) : undefined
    if (cut !== undefined) {
      this.context.checked()
      this.reportCut(call, cut)
    } else if (limit === undefined) {
      this.context.skipped(this.whyNoWindow())
    } else if (hasSize) {
      this.context.checked()
      this.checkFilling(call, limit)
      this.checkOverhead(call, limit.tokens)
    } else if (call.error === undefined) {
      this.context.skipped(call.isUsageSummed ? ONLY_A_SUM : NO_SIZE)
    }
  }

  private limitFor(call: ModelOperation): Limit | undefined {
    if (call.contextWindow !== undefined) return { tokens: call.contextWindow, isOfInput: false }
    const inputLimit = this.context.catalog.inputLimitOf(call)
    const tokens = inputLimit ?? this.context.catalog.contextWindowOf(call)
    if (tokens === undefined) return undefined
    const accepted = call.error === undefined ? (ownUsageOf(call)?.inputTokens ?? 0) : 0
    if (this.disprovedBy === undefined && accepted > tokens * DISPROVING_SHARE) {
      this.disprovedBy = accepted
      for (const incident of [this.filling?.incident, this.overhead]) if (incident) this.context.retract(incident)
      this.filling = undefined
    }
    return this.disprovedBy === undefined ? { tokens, isOfInput: inputLimit !== undefined } : undefined
  }

  private whyNoWindow(): string {
    if (this.model === '') return 'A model call does not name its model: set gen_ai.request.model.'
    const fix = `set catalog.models."${this.model}".context_window.`
    if (this.disprovedBy === undefined) return `The context window of ${this.model} is unknown: ${fix}`
    return `${this.model} took ${formatCount(this.disprovedBy)} tokens, more than its listed context window: ${fix}`
  }

  private checkFilling(call: ModelOperation, limit: Limit): void {
    const window = limit.tokens
    const { options } = this.context
    if (!this.mayBeFilling(window)) return
    const tokens = sizeOfCall(call, limit, this.counter)
    const share = tokens / window
    const rate = growthRate(this.recent.map((earlier) => sizeOfCall(earlier, limit, this.counter)))
    const turnsLeft = rate === undefined ? undefined : Math.max(0, Math.ceil((window - tokens) / rate))
    const level = levelOf(share, turnsLeft, options)
    if (level === undefined) return
    const source = sourceOf(call)
    const outlook = turnsLeft ? `, and will be full in ${plural(turnsLeft, 'turn')} at this rate` : ''
    const about = source === 'estimated' ? 'about ' : ''
    this.reportFilling(call, level, share, () => ({
      confidence: CONFIDENCE[level === 'predicted' ? level : source],
      message:
        `The context of ${this.model} is ${about}${percent(share)} full ` +
        `(${formatCount(tokens)} of ${formatCount(window)} ${limit.isOfInput ? 'input ' : ''}tokens)${outlook}.`,
      evidence: evidenceOf('context_use', {
        tokens,
        context_window: window,
        share: Number(share.toFixed(3)),
        token_source: source,
        tokens_per_turn: rate ?? null,
        turns_left: turnsLeft ?? null,
        breakdown: breakdownOf(call, this.counter),
      }),
    }))
  }

  /** By ceilings, so that tokens are counted only near a threshold. */
  private mayBeFilling(window: number): boolean {
    let [tokens, rise] = [0, 0]
    let inputBefore: number | undefined
    for (const call of this.recent) {
      const { inputTokens, outputTokens } = this.counter.mostUsageOf({ ...call, usage: ownUsageOf(call) })
      tokens = inputTokens + outputTokens
      rise = Math.max(rise, tokens - (inputBefore ?? tokens))
      inputBefore = inputTokens
    }
    return levelOf(tokens / window, (window - tokens) / rise, this.context.options) !== undefined
  }

  private reportRefusal(call: ModelOperation, window: number | undefined, error: string): void {
    this.reportFilling(call, 'overflow', Number.MAX_VALUE, () => ({
      confidence: CONFIDENCE.refused,
      message: `A call did not fit the context window of ${this.model || 'its model'}: "${excerpt(error, 120)}".`,
      evidence: {
        error: excerpt(error),
        context_window: window ?? null,
        turns_left: 0,
        breakdown: breakdownOf(call, this.counter),
      },
    }))
  }

  private get counter(): TokenCounter {
    return this.context.catalog.tokens
  }

  private reportCut(call: ModelOperation, { reported, counted }: SilentCut): void {
    const [kept = 0, sent = 0] = [reported.at(-1), counted.at(-1)]
    this.reportFilling(call, 'overflow', sent / kept, () => ({
      confidence: CONFIDENCE.cut,
      message:
        `The input of ${this.model || 'a model'} is being cut without an error: its text has grown to about ` +
        `${formatCount(sent)} tokens, while the server's count stays near ${formatCount(kept)}.`,
      evidence: evidenceOf('context_use', {
        tokens: sent,
        context_window: Math.max(...reported),
        token_source: hasOwnTokenizer(call.model) ? 'counted' : 'estimated',
        turns_left: 0,
        breakdown: breakdownOf(call, this.counter),
      }),
    }))
  }

  /** `rank` orders calls by how bad they are; only the worst so far is described. */
  private reportFilling(
    call: ModelOperation,
    level: Level,
    rank: number,
    describe: () => Pick<Incident, 'confidence' | 'message' | 'evidence'>,
  ): void {
    const before = this.filling
    const worst =
      before !== undefined && before.rank > rank
        ? before.incident
        : { ...describe(), advice: adviceOnFilling(call), kind: level, severity: severityOf(level) }
    const incident: Incident = {
      ...worst,
      onset: before?.incident.onset ?? call,
      at: call,
      subject: this.model || undefined,
      count: (before?.incident.count ?? 0) + 1,
    }
    this.filling = { incident, rank: Math.max(rank, before?.rank ?? 0) }
    this.context.report(incident)
  }

  private checkOverhead(call: ModelOperation, window: number): void {
    const limit = this.context.options.overhead_share * window
    if ((call.usage?.inputTokens ?? limit) < limit) return
    const mostFixed = this.counter.mostInText(call.instructions) + this.counter.mostInText(call.toolDefinitions)
    if (mostFixed + this.counter.mostInMessages(systemMessagesOf(call)) < limit) return
    const inTools = this.counter.inText(call.toolDefinitions, call.model)
    const tokens = countSystemPrompt(call, this.counter) + inTools
    if (tokens < limit) return
    const source = hasOwnTokenizer(call.model) ? 'counted' : 'estimated'
    this.overhead = {
      kind: 'overhead',
      severity: 'warning',
      confidence: CONFIDENCE[source],
      onset: this.overhead?.onset ?? call,
      key: 'overhead',
      at: call,
      subject: this.model,
      count: (this.overhead?.count ?? 0) + 1,
      message:
        `The system prompt and tool definitions alone take ${percent(tokens / window)} of the context of ` +
        `${this.model} (${formatCount(tokens)} of ${formatCount(window)} tokens).`,
      advice: adviceOnOverhead(call, inTools / tokens, this.context.caches),
      evidence: evidenceOf('context_use', {
        tokens,
        context_window: window,
        token_source: source,
        breakdown: breakdownOf(call, this.counter),
      }),
    }
    this.context.report(this.overhead)
  }
}

function sourceOf(call: ModelOperation): 'reported' | 'counted' | 'estimated' {
  if (ownUsageOf(call)?.inputTokens !== undefined) return 'reported'
  return hasOwnTokenizer(call.model) ? 'counted' : 'estimated'
}

/** Tokens a turn: the second largest of the latest unbroken rises, so that one large document is no trend. */
function growthRate(sizes: readonly number[]): number | undefined {
  const rises = sizes.slice(1).map((size, index) => size - (sizes[index] ?? size))
  const unbroken = rises.slice(rises.findLastIndex((rise) => rise <= 0) + 1)
  return unbroken.sort((a, b) => b - a)[1]
}

function levelOf(share: number, turnsLeft: number | undefined, options: Options): Level | undefined {
  if (share >= options.overflow_share) return 'overflow'
  if (share >= options.critical_share) return 'critical'
  if (share >= options.warning_share) return 'warning'
  return turnsLeft !== undefined && turnsLeft <= options.predicted_turns ? 'predicted' : undefined
}

function severityOf(level: Level): Incident['severity'] {
  return level === 'critical' || level === 'overflow' ? 'critical' : 'warning'
}
