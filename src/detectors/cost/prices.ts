import type { ModelOperation } from '../../dialects/operation.ts'
import type { Catalog } from '../../models/types.ts'

/** Why this model call's cost cannot be known, with the fix. Undefined where it can. */
export function whyUnpriced(call: ModelOperation, catalog: Catalog): string | undefined {
  if (call.costUsd !== undefined) return undefined
  if (call.model === undefined) return 'A model call does not name its model: set gen_ai.request.model.'
  if (catalog.costOf(call, { inputTokens: 1, outputTokens: 1 }, call.endNs) === undefined) {
    return (
      `The price of ${call.model} is unknown: set input_usd_per_million and output_usd_per_million under ` +
      `catalog.models."${call.model}".`
    )
  }
  if (call.input !== undefined) return undefined
  return 'A model call has neither token usage nor its input: have the instrumentation record either.'
}

const USD_DECIMALS = 8

/** Without the noise that sums of floating-point prices gather. */
export function roundUsd(usd: number): number {
  return Number(usd.toFixed(USD_DECIMALS))
}
