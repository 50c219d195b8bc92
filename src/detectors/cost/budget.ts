import type { Operation } from '../../dialects/operation.ts'
import { getOrCreate } from '../../support/maps.ts'
import { formatUsd } from '../../support/text.ts'
import type { Context, Incident, Processor } from '../detector.ts'
import { type Entry, Ledger } from './ledger.ts'
import type { Options } from './options.ts'
import { roundUsd } from './prices.ts'

type BudgetScope = 'trace' | 'conversation'

const CONFIDENCE = { reported: 0.98, estimated: 0.8 }

export function watchBudgets(context: Context<Options>): Processor<void> {
  const { options } = context
  const conversation = new Budget(context, 'conversation', options.conversation_budget_usd)
  const traces = new Map<string, Budget>()
  let isConversation = false
  return {
    onOperation(operation) {
      isConversation ||= operation.conversationId !== undefined
      const stated = operation.signals?.budgetUsd
      const statedFor = isConversation ? options.budget_attribute_per : 'trace'
      const trace = getOrCreate(traces, operation.traceId, () => new Budget(context, 'trace', options.trace_budget_usd))
      trace.add(operation, statedFor === 'trace' ? stated : undefined)
      conversation.add(operation, statedFor === 'conversation' ? stated : undefined)
      trace.check()
      if (isConversation) conversation.check()
    },
  }
}

class Budget {
  private readonly ledger: Ledger
  private statedUsd?: number
  private reported?: Incident
  private hasChanged = false

  constructor(
    private readonly context: Context<Options>,
    private readonly scope: BudgetScope,
    private readonly settingUsd: number | undefined,
  ) {
    this.ledger = new Ledger(context.catalog)
  }

  /** Of the budgets that spans state, the largest counts: a smaller one is a sub-agent's share, or what is left. */
  add(operation: Operation, statedUsd: number | undefined): void {
    if (statedUsd !== undefined && statedUsd > (this.statedUsd ?? -1)) {
      this.statedUsd = statedUsd
      this.hasChanged = true
    }
    if (operation.kind === 'model' || operation.usage !== undefined || operation.costUsd !== undefined) {
      this.ledger.add(operation)
      this.hasChanged = true
    }
  }

  check(): void {
    const budgetUsd = this.statedUsd ?? this.settingUsd
    if (budgetUsd === undefined || !this.hasChanged) return
    this.hasChanged = false
    const overrun = this.ledger.overrun(budgetUsd)
    if (this.reported !== undefined && this.reported.onset !== overrun?.first.operation) {
      this.context.retract(this.reported)
      this.reported = undefined
    }
    if (overrun === undefined) return
    const incident = this.describe(budgetUsd, overrun.first, overrun.last)
    // A budget can arrive late, with the root span. The finding still belongs to the span that crossed it.
    if (this.reported === undefined) this.context.report({ ...incident, at: incident.onset })
    this.context.report(incident)
    this.reported = incident
  }

  private describe(budgetUsd: number, first: Entry, last: Entry): Incident {
    const { isEstimated, callsWithoutPrice } = this.ledger
    const spent = last.totalUsd
    const qualifier = isEstimated ? 'about ' : callsWithoutPrice > 0 ? 'at least ' : ''
    return {
      kind: 'budget',
      severity: spent >= budgetUsd * this.context.options.critical_budget_factor ? 'critical' : 'warning',
      confidence: isEstimated ? CONFIDENCE.estimated : CONFIDENCE.reported,
      onset: first.operation,
      key: `budget/${this.scope}`,
      at: last.operation,
      message: `The ${this.scope} has cost ${qualifier}${formatUsd(spent)}, over its budget of ${formatUsd(budgetUsd)}`,
      evidence: {
        per: this.scope,
        budget_usd: budgetUsd,
        budget_from: this.statedUsd === undefined ? 'settings' : 'spanwatch.budget_usd',
        spent_usd: roundUsd(spent),
        estimated: isEstimated,
        calls_without_price: callsWithoutPrice,
      },
      wastedUsd: roundUsd(spent - budgetUsd),
    }
  }
}
