import type { Operation } from '../../dialects/operation.ts'
import { spendOf } from '../../models/spend.ts'
import type { Catalog } from '../../models/types.ts'

export interface Entry {
  readonly operation: Operation
  /** All that was spent up to and including it. */
  readonly totalUsd: number
}

/** Sums of prices are not exact, and spending just the budget is within it. */
const ROUNDING_USD = 1e-9

export function isOver(spentUsd: number, budgetUsd: number): boolean {
  return spentUsd > budgetUsd + ROUNDING_USD
}

/** What a trace or conversation has spent. Spans are priced only when asked, since that can mean counting tokens. */
export class Ledger {
  private readonly unpriced: Operation[] = []
  private readonly entries: Entry[] = []
  private withinBudget = 0
  /** By trace: what was counted for calls that lack usage, which a span above them may yet report. */
  private readonly estimatedUsd = new Map<string, number>()
  private readonly byModel = new Map<string, number>()
  /** The model that has cost the most. */
  dearest: { readonly model: string; readonly usd: number } | undefined
  isEstimated = false
  callsWithoutPrice = 0
  /** What was spent before its first span. The entries leave it out. */
  earlierUsd = 0

  constructor(private readonly catalog: Catalog) {}

  add(operation: Operation): void {
    const spends = operation.kind === 'model' || operation.usage !== undefined || operation.costUsd !== undefined
    if (spends) this.unpriced.push(operation)
  }

  get totalUsd(): number {
    for (const operation of this.unpriced.splice(0)) this.price(operation)
    return this.earlierUsd + (this.entries.at(-1)?.totalUsd ?? 0)
  }

  /** The span that first took the total past the budget, and the last that spent. */
  overrun(budgetUsd: number): { first: Entry; last: Entry } | undefined {
    if (!isOver(this.totalUsd, budgetUsd)) return undefined
    const isWithin = (entry?: Entry): boolean =>
      entry !== undefined && !isOver(this.earlierUsd + entry.totalUsd, budgetUsd)
    while (this.withinBudget > 0 && !isWithin(this.entries[this.withinBudget - 1])) this.withinBudget -= 1
    while (isWithin(this.entries[this.withinBudget])) this.withinBudget += 1
    const first = this.entries[this.withinBudget]
    return first && { first, last: this.entries.at(-1) ?? first }
  }

  private price(operation: Operation): void {
    const { usd, estimated } = spendOf(operation, this.catalog)
    if (usd === undefined) {
      if (operation.kind === 'model' && operation.error === undefined) this.callsWithoutPrice += 1
      return
    }
    const earlier = this.estimatedUsd.get(operation.traceId) ?? 0
    const sumsOthers = operation.kind === 'agent' || operation.kind === 'other'
    const repeated = sumsOthers ? Math.min(usd, earlier) : 0
    this.estimatedUsd.set(operation.traceId, earlier - repeated + (estimated ? usd : 0))
    this.isEstimated ||= estimated
    if (operation.model !== undefined) {
      const spent = { model: operation.model, usd: (this.byModel.get(operation.model) ?? 0) + usd - repeated }
      this.byModel.set(spent.model, spent.usd)
      if (spent.usd > (this.dearest?.usd ?? 0)) this.dearest = spent
    }
    this.entries.push({ operation, totalUsd: (this.entries.at(-1)?.totalUsd ?? 0) + usd - repeated })
  }
}
