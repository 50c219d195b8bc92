import { isDeepStrictEqual } from 'node:util'
import type { PlannedDetector } from '../detectors/plan.ts'
import type { Operation } from '../dialects/operation.ts'
import type { AgentProfile } from '../history/step.ts'
import type { HistoryEvent } from '../history/step-builder.ts'
import type { CheckRunner, EngineServices } from './check-runner.ts'
import type { Walk } from './pass.ts'
import { Pass } from './pass.ts'

export function concernsDetectors(operation: Operation): boolean {
  return operation.kind !== 'other' || operation.signals !== undefined
}

/** One history's events with the checks that run on them. When its past or its settings change, they start again. */
export class Timeline {
  text: Pass | undefined
  model: Pass | undefined
  /** Of both tiers. */
  runners: readonly CheckRunner[] = []
  private events: readonly HistoryEvent[] = []
  private planned: readonly PlannedDetector[] = []
  private agent: AgentProfile = {}
  private readonly lastEventOfTrace = new Map<string, number>()
  private indexed = 0
  private concernsAgents = false
  private modelsHadReached = 0

  constructor(
    private readonly walk: Walk,
    private readonly services: EngineServices,
  ) {}

  /** While model checks go over old ground again, what they have reported so far is incomplete. */
  get modelsAreReplaying(): boolean {
    return this.model?.isBehind === true && this.model.position < this.modelsHadReached
  }

  /** `events` is the array given before, perhaps longer, unless the past changed. Returns whether work was undone. */
  update(events: readonly HistoryEvent[], planned: readonly PlannedDetector[], agent: AgentProfile): boolean {
    const hadBegun = this.text !== undefined
    const startsAgain =
      events !== this.events ||
      planned !== this.planned ||
      (agent !== this.agent && !isDeepStrictEqual(agent, this.agent))
    if (startsAgain) {
      this.abandon()
      this.events = events
      this.planned = planned
      this.agent = agent
    }
    for (; this.indexed < events.length; this.indexed++) {
      const operation = events[this.indexed]?.operation
      if (!operation) continue
      this.lastEventOfTrace.set(operation.traceId, this.indexed)
      this.concernsAgents ||= concernsDetectors(operation)
    }
    // Most spans that pass through are of web requests and databases, and cost no detector anything.
    if (!this.text && this.concernsAgents) {
      const setting = { walk: this.walk, events, planned, agent, services: this.services }
      this.text = new Pass('text', setting)
      this.model = new Pass('model', setting)
      this.runners = this.text.runners.concat(this.model.runners)
    }
    return hadBegun && startsAgain
  }

  holds(traceId: string): boolean {
    return this.lastEventOfTrace.has(traceId)
  }

  modelsAreBehindOn(traceId: string): boolean {
    return this.model?.isBehind === true && (this.lastEventOfTrace.get(traceId) ?? -1) >= this.model.position
  }

  abandon(): void {
    this.modelsHadReached = Math.max(this.modelsHadReached, this.model?.position ?? 0)
    this.model?.abandon()
    this.text?.abandon()
    this.text = undefined
    this.model = undefined
    this.runners = []
    this.lastEventOfTrace.clear()
    this.indexed = 0
    this.concernsAgents = false
  }
}
