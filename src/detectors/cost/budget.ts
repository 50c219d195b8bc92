import type { Operation } from '../../dialects/operation.ts'
import { getOrCreate } from '../../support/maps.ts'
import { formatUsd } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { named } from '../shared/naming.ts'
import { type Entry, Ledger } from './ledger.ts'
import type { Options } from './options.ts'
import { roundUsd } from './prices.ts'

interface Limit {
  readonly usd: number
  readonly from: 'settings' | 'spanwatch.budget_usd'
}

const CONFIDENCE = { reported: 0.98, estimated: 0.8 }

export function watchBudgets(context: Context<Options>): Processor<void> {
  const { trace_budget_usd, conversation_budget_usd, budget_attribute_per } = context.options
  const whole = new Account(context, 'whole')
  const traces = new Map<string, Account>()
  let isConversation = false
  return {
    onOperation(operation) {
      isConversation ||= operation.conversationId !== undefined
      const trace = getOrCreate(traces, operation.traceId, () => new Account(context, 'trace'))
      const statedFor = budget_attribute_per === 'trace' ? trace : whole
      const { budgetUsd, carried } = operation.signals ?? {}
      statedFor.state(budgetUsd)
      statedFor.state(carried?.budgetUsd)
      trace.add(operation, carried?.traceUsd)
      whole.add(operation, carried?.runUsd)
      // A trace that is in no conversation is the whole run, and what it states replaces both settings.
      const setting = (usd: number | undefined): Limit | undefined =>
        usd === undefined || (statedFor.stated && !isConversation) ? undefined : { usd, from: 'settings' }
      trace.check(trace.stated ?? setting(trace_budget_usd), 'trace')
      whole.check(whole.stated ?? setting(conversation_budget_usd), isConversation ? 'conversation' : 'trace')
    },
  }
}

export function isCritical(spentUsd: number, budgetUsd: number, options: Options): boolean {
  return spentUsd >= budgetUsd * options.critical_budget_factor
}

/** What one trace, or a whole run, has spent against its budget. */
class Account {
  stated?: Limit
  private readonly ledger: Ledger
  private reported?: Incident

  constructor(
    private readonly context: Context<Options>,
    private readonly name: string,
  ) {
    this.ledger = new Ledger(context.catalog)
  }

  /** Of the budgets that spans state, the largest counts: a smaller one is a sub-agent's share, or what is left. */
  state(usd: number | undefined): void {
    if (usd === undefined || usd < (this.stated?.usd ?? 0)) return
    this.stated = { usd, from: 'spanwatch.budget_usd' }
  }

  add(operation: Operation, earlierUsd = 0): void {
    this.ledger.earlierUsd = Math.max(this.ledger.earlierUsd, earlierUsd)
    this.ledger.add(operation)
  }

  check(limit: Limit | undefined, per: 'trace' | 'conversation'): void {
    const overrun = limit && this.ledger.overrun(limit.usd)
    if (this.reported !== undefined && this.reported.onset !== overrun?.first.operation) {
      this.context.retract(this.reported)
      this.reported = undefined
    }
    if (limit === undefined || overrun === undefined) return
    const incident = this.describe(limit, per, overrun.first, overrun.last)
    // A budget can arrive late, with the root span. The finding still belongs to the span that crossed it.
    if (this.reported === undefined) this.context.report({ ...incident, at: incident.onset })
    this.context.report(incident)
    this.reported = incident
  }

  private describe({ usd: budgetUsd, from }: Limit, per: string, first: Entry, last: Entry): Incident {
    const { isEstimated, callsWithoutPrice, earlierUsd, totalUsd: spent, dearest } = this.ledger
    const qualifier = isEstimated ? 'about ' : callsWithoutPrice > 0 ? 'at least ' : ''
    return {
      kind: 'budget',
      severity: isCritical(spent, budgetUsd, this.context.options) ? 'critical' : 'warning',
      confidence: isEstimated ? CONFIDENCE.estimated : CONFIDENCE.reported,
      onset: first.operation,
      key: `budget/${this.name}`,
      at: last.operation,
      message: `The ${per} has cost ${qualifier}${formatUsd(spent)}, over its budget of ${formatUsd(budgetUsd)}.`,
      advice:
        dearest &&
        `Calls to ${named(dearest.model)} cost ${formatUsd(dearest.usd)} of it. Stop the run, or raise its budget.`,
      evidence: evidenceOf('budget', {
        per,
        budget_usd: budgetUsd,
        budget_from: from,
        spent_usd: roundUsd(spent),
        estimated: isEstimated,
        calls_without_price: callsWithoutPrice,
      }),
      wastedUsd: roundUsd(spent - Math.max(budgetUsd, earlierUsd)),
      isWasteEstimated: isEstimated,
    }
  }
}
