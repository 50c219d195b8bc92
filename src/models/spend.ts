import type { ModelOperation, Operation } from '../dialects/operation.ts'
import type { Catalog } from './types.ts'

/** Undefined is unknown. */
export interface Spend {
  /** Input and output together. */
  readonly tokens?: number
  readonly usd?: number
  /** Whether any of it was counted from the text, the sender having reported no usage. */
  readonly estimated: boolean
}

const NO_SPEND: Spend = { estimated: false }

/** What a span used: as reported, or else for a model call counted from its text. */
export function spendOf(operation: Operation | undefined, catalog: Catalog): Spend {
  if (operation === undefined) return NO_SPEND
  const { usage, costUsd } = operation
  const tokens = addKnown(usage?.inputTokens, usage?.outputTokens)
  // A call that failed is not charged for, unless it says so.
  const isCounted =
    tokens === undefined && operation.kind === 'model' && operation.error === undefined && !operation.isOutputOnly
  if (isCounted) return countedSpendOf(operation, catalog)
  return { tokens, usd: costUsd ?? (usage && catalog.costOf(operation, usage, operation.endNs)), estimated: false }
}

function countedSpendOf(call: ModelOperation, catalog: Catalog): Spend {
  const usage = catalog.tokens.usageOf(call)
  const tokens = addKnown(usage.inputTokens, usage.outputTokens)
  return { tokens, usd: call.costUsd ?? catalog.costOf(call, usage, call.endNs), estimated: tokens !== undefined }
}

/** The sum of what is known. */
export function addSpend(total: Spend | undefined, more: Spend): Spend {
  if (total === undefined) return more
  return {
    tokens: addKnown(total.tokens, more.tokens),
    usd: addKnown(total.usd, more.usd),
    estimated: total.estimated || more.estimated,
  }
}

function addKnown(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined ? b : a + (b ?? 0)
}
