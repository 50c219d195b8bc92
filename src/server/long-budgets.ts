import { isDeepStrictEqual } from 'node:util'
import { LRUCache } from 'lru-cache'
import { costOptionsIn, crossingsIn } from '../detectors/cost/carry.ts'
import type { DetectorPlan } from '../detectors/plan.ts'
import type { Carried } from '../dialects/operation.ts'
import { type Conversation, keysOf } from '../engine/conversations.ts'
import type { Engine } from '../engine/engine.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import { membersOf } from '../store/conversations.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { Rest } from './rest.ts'

interface Grown {
  readonly conversation: Conversation
  readonly service: string
  readonly agent: string | undefined
}

const REMEMBERED = 20_000

/**
 * Keeps the budgets of conversations that are too long to check as one. It adds up their traces in storage, and tells
 * the trace that crosses the budget what was spent before it. That trace's own check then raises the finding.
 */
export class LongBudgets {
  private readonly carried = new LRUCache<string, Carried>({ max: REMEMBERED })
  private readonly grown = new Map<string, Grown>()
  private readonly rest = new Rest()

  constructor(
    private readonly store: Store,
    private readonly engine: Engine,
    private readonly plan: DetectorPlan,
    private readonly background: Background,
  ) {}

  carriedTo(traceId: string): Carried | undefined {
    return this.carried.get(traceId)
  }

  noteStored({ trace_id, service, agent }: TraceSummary): void {
    const conversation = this.engine.conversationNamedBy(trace_id)
    if (conversation && this.engine.isClosed(conversation))
      this.grown.set(keysOf(conversation).join(), { conversation, service, agent: agent ?? undefined })
  }

  /** Adds up the conversations that have grown. `recheck` gets the traces for which `carriedTo` has changed. */
  addUpGrown(recheck: (traceIds: readonly string[]) => void): Promise<void> {
    return this.rest.unlessResting(async () => {
      for (const [key, grown] of [...this.grown]) {
        this.grown.delete(key)
        const changed = await this.addUp(grown)
        if (changed.length > 0) recheck(changed)
      }
    })
  }

  async addUp({ conversation, service, agent }: Grown): Promise<string[]> {
    const { store, engine, background } = this
    const options = costOptionsIn(this.plan.for(service, agent))
    if (!options) return []
    const stored = await background.persist(async () => {
      const { id } = conversation
      const hasBudget = options.conversation_budget_usd !== undefined || (await store.conversations.statesBudget(id))
      return hasBudget ? store.conversations.members([id]) : []
    })
    // The traces that are still checked as one count first, and need no help.
    const isJoined = (traceId: string): boolean => engine.runOf(traceId)?.conversationId !== undefined
    const members = membersOf(conversation, stored).sort(
      (a, b) => Number(isJoined(b.traceId)) - Number(isJoined(a.traceId)),
    )
    const crossings = crossingsIn(members, options)
    const changed: string[] = []
    for (const { traceId } of members) {
      const carried = isJoined(traceId) ? undefined : crossings.get(traceId)
      if (isDeepStrictEqual(carried, this.carried.get(traceId))) continue
      this.carried.set(traceId, carried)
      changed.push(traceId)
    }
    return changed
  }
}
