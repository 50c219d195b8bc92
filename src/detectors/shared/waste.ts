import type { Operation, Usage } from '../../dialects/operation.ts'
import { spendOf, spendOfUsage } from '../../models/spend.ts'
import type { Catalog } from '../../models/types.ts'
import type { Charge, Incident } from '../incident.ts'

export type Waste = Pick<Incident, 'wastedTokens' | 'wastedUsd' | 'isWasteEstimated' | 'bill'>

/** Adds up what an incident has cost. The dollars are unknown if any of its tokens have no price. */
export class WasteMeter {
  private tokens: number | undefined
  private usd: number | undefined
  private hasUnpriced = false
  private isEstimated = false
  private readonly bill: Charge[] = []

  constructor(private readonly catalog: Catalog) {}

  /** `usage` is the wasted part, where that is not all that the span used. */
  add(operation: Operation, usage?: Usage): void {
    const { tokens, usd, estimated } = usage
      ? spendOfUsage(operation, usage, this.catalog)
      : spendOf(operation, this.catalog)
    this.isEstimated ||= estimated
    if (tokens || usd) this.bill.push({ operation, tokens, usd })
    if (tokens !== undefined) this.tokens = (this.tokens ?? 0) + tokens
    if (usd !== undefined) this.usd = (this.usd ?? 0) + usd
    else if (tokens) this.hasUnpriced = true
  }

  /** To spread into an incident. */
  get waste(): Waste {
    return {
      wastedTokens: this.tokens,
      wastedUsd: this.hasUnpriced ? undefined : this.usd,
      isWasteEstimated: this.isEstimated,
      bill: this.bill,
    }
  }
}
