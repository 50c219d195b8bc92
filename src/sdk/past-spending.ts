import { LRUCache } from 'lru-cache'
import type { Setup } from '../config/setup.ts'
import { costOptionsIn, spentBy, statedBudgetOf } from '../detectors/cost/carry.ts'
import type { Carried } from '../dialects/operation.ts'
import { keysOf } from '../engine/conversations.ts'
import type { Engine } from '../engine/engine.ts'
import { operationsByTrace } from '../engine/operations-by-trace.ts'
import type { Run } from '../engine/run.ts'

interface Spent {
  readonly usd: number
  readonly budgetUsd: number | undefined
}

const REMEMBERED = 100_000

/** What the runs with a budget had spent when they left memory, so that the budget holds when they go on. */
export class PastSpending {
  /** By the id of a trace, or by a key of a conversation. */
  private spent: LRUCache<string, Spent> | undefined

  constructor(
    private readonly engine: Engine,
    private readonly setup: Pick<Setup, 'plan' | 'services'>,
  ) {}

  carriedTo(traceId: string): Carried | undefined {
    if (!this.spent) return undefined
    const trace = this.spent.get(traceId)
    const conversation = this.ofConversation(this.engine.runOf(traceId))
    const run = conversation ?? trace
    return run && { runUsd: run.usd, traceUsd: trace?.usd ?? 0, budgetUsd: trace?.budgetUsd ?? conversation?.budgetUsd }
  }

  /** Call it before the run leaves. */
  remember(run: Run): void {
    const { engine, setup } = this
    const [opening] = run.traces.values()
    const options = costOptionsIn(setup.plan.for(opening?.history.first?.service ?? '', opening?.history.agent))
    const traces = operationsByTrace(run, run.traces.keys())
    const stated = statedBudgetOf([...traces.values()].flat())
    if (!options || (stated ?? options.trace_budget_usd ?? options.conversation_budget_usd) === undefined) return
    this.spent ??= new LRUCache({ max: REMEMBERED })
    let usd = this.ofConversation(run)?.usd ?? 0
    for (const [traceId, operations] of traces) {
      const own = spentBy(operations, setup.services.catalog)
      usd += own
      if (engine.trace(traceId)?.history.root) continue
      this.spent.set(traceId, { usd: own + (this.spent.get(traceId)?.usd ?? 0), budgetUsd: statedBudgetOf(operations) })
    }
    const budgetUsd = options.budget_attribute_per === 'conversation' ? stated : undefined
    for (const key of this.keysOf(run)) this.spent.set(key, { usd, budgetUsd })
  }

  private ofConversation(run: Run | undefined): Spent | undefined {
    const known = this.keysOf(run).flatMap((key) => this.spent?.get(key) ?? [])
    return known.sort((a, b) => b.usd - a.usd)[0]
  }

  private keysOf(run: Run | undefined): string[] {
    const conversation = run && this.engine.conversationOf(run)
    return conversation ? keysOf(conversation) : []
  }
}
