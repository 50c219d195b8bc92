import type { Operation } from '../../dialects/operation.ts'
import { spendOf } from '../../models/spend.ts'
import type { Catalog } from '../../models/types.ts'
import type { Incident } from '../incident.ts'

export type Waste = Pick<Incident, 'wastedTokens' | 'wastedUsd'>

/** Adds up what an incident has cost. The dollars are unknown if any of its tokens have no price. */
export class WasteMeter {
  private tokens: number | undefined
  private usd: number | undefined
  private hasUnpriced = false

  constructor(private readonly catalog: Catalog) {}

  add(operation: Operation | undefined): void {
    const { tokens, usd } = spendOf(operation, this.catalog)
    if (tokens !== undefined) this.tokens = (this.tokens ?? 0) + tokens
    if (usd !== undefined) this.usd = (this.usd ?? 0) + usd
    else if (tokens) this.hasUnpriced = true
  }

  /** To spread into an incident. */
  get waste(): Waste {
    return { wastedTokens: this.tokens, wastedUsd: this.hasUnpriced ? undefined : this.usd }
  }
}
