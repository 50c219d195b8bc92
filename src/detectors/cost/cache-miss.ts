import type { ModelOperation, Usage } from '../../dialects/operation.ts'
import { CLOCK_SLACK_NS } from '../../history/placement.ts'
import { formatCount, formatUsd, plural } from '../../support/text.ts'
import { toMs } from '../../support/time.ts'
import type { Context, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Charge } from '../incident.ts'
import type { Options } from './options.ts'
import { roundUsd } from './prices.ts'
import { differenceBetween, type PromptChange } from './prompt-change.ts'

interface Miss {
  readonly call: ModelOperation
  /** Those that the call before had sent too, and that were not read from the cache. */
  readonly tokens: number
  readonly usd: number
  readonly change: PromptChange | undefined
  /** Whether both prompts were recorded whole. */
  readonly isSeen: boolean
}

/** One agent's calls to one model. */
interface Series {
  previous: ModelOperation
  lifeMs: number
  /** Those not yet added to `loss`. */
  inARow: Miss[]
  loss?: { readonly first: Miss; readonly bill: Charge[]; tokens: number; usd: number; hasWritten: boolean }
}

const CONFIDENCE = { info: 0.5, warning: 0.9 }
const HOUR_MS = 3_600_000
/** Where a cache works, it still lags by a turn. */
const MISSED_SHARE = 0.5

const ADVICE = {
  tools: 'Send the same tools in the same order with every call, with nothing in them that changes.',
  system: 'Move what changes out of the system prompt, into the last message.',
  history: 'Only add to the history. Where it must be cut or rewritten, do that rarely, and much at once.',
  unchanged:
    "Turn on the provider's prompt caching, mark the end of the history for it, and keep a run on one endpoint.",
}

/** Undefined where the sender does not say. What was written to the cache was not read from it. */
function mostRead({ inputTokens = 0, cacheReadTokens, cacheWriteTokens }: Usage): number | undefined {
  return cacheReadTokens ?? (cacheWriteTokens ? inputTokens - cacheWriteTokens : undefined)
}

export function watchCache(context: Context<Options>): Processor<void> {
  const { options, catalog } = context
  const byModel = new Map<string, Series>()

  function missAt(call: ModelOperation, usage: Usage, read: number, previous: ModelOperation): Miss | undefined {
    const [sent, sentBefore] = [usage.inputTokens ?? 0, previous.usage?.inputTokens ?? 0]
    const isMuch = (shared: number): boolean =>
      shared - read >= Math.max(options.cache_min_tokens, MISSED_SHARE * shared)
    if (!isMuch(Math.min(sent, sentBefore))) return undefined
    const isSeen = [call, previous].every(({ input, gaps }) => input !== undefined && gaps === undefined)
    // With no prompt to compare and nothing written, a zero may only be a sender's way to say nothing.
    if (!isSeen && !usage.cacheWriteTokens) return undefined
    // Unseen, only a history that grows by the last answer is known to be the same one.
    if (!isSeen && sent < sentBefore + (previous.usage?.outputTokens || 1)) return undefined
    const { change, goneTokens = 0 } = isSeen ? differenceBetween(previous, call) : {}
    const shared = Math.min(sent, Math.round(sentBefore - goneTokens))
    if (!isMuch(shared)) return undefined
    const tokens = shared - read
    const cacheWriteTokens = Math.max(0, (usage.cacheWriteTokens ?? 0) - tokens)
    const paid = catalog.costOf(call, { ...usage, cacheReadTokens: read }, call.startNs)
    const due = catalog.costOf(call, { ...usage, cacheReadTokens: shared, cacheWriteTokens }, call.startNs)
    const readPrice = catalog.costOf(call, { inputTokens: sent, cacheReadTokens: sent }, call.startNs)
    const isCheaperCached = (readPrice ?? 0) < (catalog.costOf(call, { inputTokens: sent }, call.startNs) ?? 0)
    if (paid === undefined || due === undefined || !isCheaperCached) return undefined
    // The sender's own figure may hold a discount.
    return { call, tokens, usd: (1 - due / paid) * Math.min(paid, call.costUsd ?? paid), change, isSeen }
  }

  function report(loss: NonNullable<Series['loss']>, { call, change, isSeen }: Miss): void {
    const { first, bill, tokens, usd, hasWritten } = loss
    const severity = usd >= options.cache_min_usd ? 'warning' : 'info'
    const cause = change
      ? `The prompt first changes in ${change.place}: "${change.before}" became "${change.after}"`
      : isSeen
        ? 'What is recorded of the prompt only grows.'
        : 'The prompt was not recorded whole, so where it changes is unknown.'
    const each = formatCount(tokens / bill.length)
    context.report({
      kind: 'cache_miss',
      severity,
      confidence: CONFIDENCE[severity],
      onset: first.call,
      key: 'cache_miss',
      at: call,
      subject: call.model,
      count: bill.length,
      message: `${plural(bill.length, 'call')} to ${call.model} each paid again for about ${each} tokens that the cache could have held, and lost ${formatUsd(usd)}. ${cause}`,
      advice: change ? ADVICE[change.part] : isSeen && !hasWritten ? ADVICE.unchanged : undefined,
      evidence: {
        ...(change &&
          evidenceOf('changed_fields', {
            fields: [{ field: change.place, before: change.before, after: change.after }],
          })),
        missed_tokens: tokens,
        lost_usd: roundUsd(usd),
      },
      wastedUsd: roundUsd(usd),
      isWasteEstimated: true,
      bill,
    })
  }

  function add(series: Series, miss: Miss): void {
    series.inARow.push(miss)
    if (!series.loss && series.inARow.length < options.cache_misses) return
    series.loss ??= { first: series.inARow[0] as Miss, bill: [], tokens: 0, usd: 0, hasWritten: false }
    const { loss } = series
    for (const { call, tokens, usd } of series.inARow.splice(0)) {
      loss.bill.push({ operation: call, usd })
      loss.tokens += tokens
      loss.usd += usd
      loss.hasWritten ||= Boolean(call.usage?.cacheWriteTokens)
    }
    report(loss, miss)
  }

  return {
    onOperation(call) {
      if (call.kind !== 'model' || !call.usage?.inputTokens || !call.model || call.isUsageSummed || call.error) return
      const { usage, model } = call
      const series = byModel.get(model) ?? { previous: call, lifeMs: options.cache_minutes * 60_000, inARow: [] }
      byModel.set(model, series)
      const { previous, lifeMs } = series
      series.previous = call
      if (usage.hourCacheWriteTokens) series.lifeMs = Math.max(lifeMs, HOUR_MS)
      const read = mostRead(usage)
      // Calls that run side by side cannot read what the other writes.
      const couldRead =
        call.startNs + CLOCK_SLACK_NS >= previous.endNs && toMs(call.startNs - previous.startNs) < lifeMs
      if (previous === call || read === undefined || !couldRead || call.isCompacted) return
      const miss = missAt(call, usage, read, previous)
      if (miss) add(series, miss)
      else series.inARow = []
    },
  }
}
