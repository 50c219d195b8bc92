import type { Operation } from '../dialects/operation.ts'
import type { ErrorCount } from './error-count.ts'

/** Whole numbers add up the same in any order. */
const UNITS_PER_USD = 1e10

/** A trace's sums, kept up as spans enter its history and leave it. */
export class Totals {
  llmCalls = 0
  private readonly input = new Sum()
  private readonly output = new Sum()
  private readonly cost = new Sum()
  private unpriced = 0
  private callsWithoutUsage = 0
  private agentsWithUsage = 0

  constructor(private readonly errorCount: ErrorCount) {}

  get errors(): number {
    return this.errorCount.value
  }

  count(operation: Operation, sign: 1 | -1): void {
    const { kind, usage, costUsd, error } = operation
    if (kind === 'model' && !operation.isOutputOnly) this.llmCalls += sign
    this.input.count(usage?.inputTokens, sign)
    this.output.count(usage?.outputTokens, sign)
    if (usage && (kind === 'agent' || kind === 'other')) this.agentsWithUsage += sign
    if (costUsd !== undefined) this.cost.count(Math.round(costUsd * UNITS_PER_USD), sign)
    else if (usage) this.unpriced += sign
    else if (kind === 'model' && !error) this.callsWithoutUsage += sign
  }

  get inputTokens(): number | null {
    return this.input.value
  }

  get outputTokens(): number | null {
    return this.output.value
  }

  /** Null unless all of it is known. An agent's span can account for model calls that reported nothing. */
  get costUsd(): number | null {
    const isWhole = this.unpriced === 0 && (this.callsWithoutUsage === 0 || this.agentsWithUsage > 0)
    return isWhole && this.cost.value !== null ? this.cost.value / UNITS_PER_USD : null
  }
}

/** A sum that is null while nothing is known. */
class Sum {
  private total = 0
  private terms = 0

  count(term: number | undefined, sign: 1 | -1): void {
    if (term === undefined) return
    this.total += sign * term
    this.terms += sign
  }

  get value(): number | null {
    return this.terms > 0 ? this.total : null
  }
}
