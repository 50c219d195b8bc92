import type { ModelOperation, Operation, Usage } from '../dialects/operation.ts'
import type { Catalog } from './types.ts'

/** Undefined is unknown. */
export interface Spend {
  /** Input and output together. */
  readonly tokens?: number
  readonly usd?: number
  /** Whether any of it was counted from the text, the sender having left it out. */
  readonly estimated: boolean
}

const NO_SPEND: Spend = { estimated: false }

/**
 * Whether a model call leaves out its input or its output tokens. Zero counts as left out where there plainly were
 * some. A call that failed is charged only for what it reports.
 */
export function lacksUsage(operation: Operation): operation is ModelOperation {
  if (operation.kind !== 'model' || operation.error !== undefined || operation.isOutputOnly) return false
  const { inputTokens, outputTokens } = operation.usage ?? {}
  const hasAnswered = operation.output?.some(({ parts }) => parts.length > 0)
  return !inputTokens || outputTokens === undefined || (outputTokens === 0 && hasAnswered === true)
}

/** What a span used: as reported, with what a model call leaves out counted from its text. */
export function spendOf(operation: Operation | undefined, catalog: Catalog): Spend {
  if (operation === undefined) return NO_SPEND
  const { usage, costUsd } = operation
  if (lacksUsage(operation)) return countedSpendOf(operation, catalog)
  const tokens = addKnown(usage?.inputTokens, usage?.outputTokens)
  return { tokens, usd: costUsd ?? (usage && catalog.costOf(operation, usage, operation.endNs)), estimated: false }
}

/** What a part of a call's usage comes to. Here zero is zero. */
export function spendOfUsage(operation: Operation, usage: Usage, catalog: Catalog): Spend {
  const tokens = addKnown(usage.inputTokens, usage.outputTokens)
  return { tokens, usd: catalog.costOf(operation, usage, operation.endNs), estimated: false }
}

function countedSpendOf(call: ModelOperation, catalog: Catalog): Spend {
  const counted = catalog.tokens.usageOf(call)
  const inputTokens = call.usage?.inputTokens || counted.inputTokens
  const outputTokens = call.usage?.outputTokens || counted.outputTokens
  const tokens = addKnown(inputTokens, outputTokens)
  const usd = call.costUsd ?? catalog.costOf(call, { ...call.usage, inputTokens, outputTokens }, call.endNs)
  return { tokens, usd, estimated: tokens !== undefined }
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
