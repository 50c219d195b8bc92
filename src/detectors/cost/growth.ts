import type { ModelOperation } from '../../dialects/operation.ts'
import { spendOf } from '../../models/spend.ts'
import { formatUsd, plural } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { bulkOf } from '../shared/naming.ts'
import type { Options } from './options.ts'
import { roundUsd, whyUnpriced } from './prices.ts'

const CONFIDENCE = 0.85
const ROUNDING = 1e-9
/** One text's ceiling on tokens can be this many times looser than another's. */
const CEILING_SLACK = 4

export function watchGrowth(context: Context<Options>): Processor<void> {
  const { options, catalog } = context
  const recent: ModelOperation[] = []
  let ongoing: Incident | undefined

  /** Without counting tokens. */
  function mostCostOf(call: ModelOperation): number {
    const usage = { ...call.usage, ...catalog.tokens.mostUsageOf(call) }
    return call.costUsd ?? catalog.costOf(call, usage, call.endNs) ?? 0
  }

  function growingCosts(call: ModelOperation): number[] | undefined {
    if (recent.length <= options.growth_steps) return undefined
    const mostUsd = mostCostOf(call)
    if (mostUsd < options.growth_min_usd) return undefined
    const [first = call] = recent
    if (CEILING_SLACK * mostUsd < mostCostOf(first) * options.growth_factor ** options.growth_steps) return undefined
    const costs = recent.map((step) => spendOf(step, catalog).usd ?? 0)
    const grows = costs.every(
      (cost, index) => cost > 0 && cost + ROUNDING >= (costs[index - 1] ?? 0) * options.growth_factor,
    )
    return grows && (costs.at(-1) ?? 0) >= options.growth_min_usd ? costs : undefined
  }

  return {
    onOperation(call) {
      if (call.kind !== 'model' || (call.error !== undefined && call.usage === undefined)) return
      const obstacle = whyUnpriced(call, catalog)
      if (obstacle === undefined) context.checked()
      else context.skipped(obstacle)
      recent.push(call)
      if (recent.length > options.growth_steps + 1) recent.shift()

      const costs = growingCosts(call)
      if (costs === undefined) {
        ongoing = undefined
        return
      }
      const count = ongoing === undefined ? options.growth_steps : (ongoing.count ?? 0) + 1
      const bulk = bulkOf(call.input ?? [])
      ongoing = {
        kind: 'growth',
        severity: 'warning',
        confidence: CONFIDENCE,
        onset: ongoing?.onset ?? recent[0] ?? call,
        key: 'growth',
        at: call,
        subject: call.model,
        count,
        message:
          `For ${plural(count, 'step')} in a row, each has cost at least ${options.growth_factor} times the last: ` +
          `${costs.map(formatUsd).join(', ')}.`,
        advice:
          bulk &&
          `The largest part of the last prompt is ${bulk.what}. Cut that, and see that no history is nested in it.`,
        evidence: evidenceOf('series', {
          costs_usd: costs.map(roundUsd),
          input_tokens: recent.map((step) => step.usage?.inputTokens ?? null),
          estimated: recent.some((step) => spendOf(step, catalog).estimated),
        }),
      }
      context.report(ongoing)
    },
  }
}
