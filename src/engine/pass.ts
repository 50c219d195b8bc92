import { Annotations } from '../annotations/index.ts'
import type { PlannedDetector } from '../detectors/plan.ts'
import type { Operation } from '../dialects/operation.ts'
import type { AgentProfile, Step } from '../history/step.ts'
import type { HistoryEvent } from '../history/step-builder.ts'
import { mapDefined } from '../support/arrays.ts'
import { CheckRunner, type EngineServices } from './check-runner.ts'

export type Tier = 'text' | 'model'

/** Which history is walked: one agent's, a run's spans, or a run's spans with all its agents' steps. */
export type Walk = 'agent' | 'run' | 'run steps'

export interface PassSetting {
  readonly walk: Walk
  /** Only ever grows. */
  readonly events: readonly HistoryEvent[]
  readonly planned: readonly PlannedDetector[]
  readonly agent: AgentProfile
  readonly services: EngineServices
}

/** The checks of one tier, walking through one history together. */
export class Pass {
  readonly runners: CheckRunner[] = []
  /** How many events have been handled. */
  position = 0
  private readonly history = { operations: [] as Operation[], steps: [] as Step[] }
  private readonly events: readonly HistoryEvent[]
  private readonly delegated: Set<Step> | undefined
  private readonly onWork: EngineServices['onWork']
  private isAbandoned = false

  constructor(tier: Tier, { walk, events, planned, agent, services }: PassSetting) {
    this.events = events
    this.onWork = services.onWork
    this.delegated = walk === 'run steps' ? new Set() : undefined
    const annotations = new Annotations(
      services,
      agent,
      walk === 'agent' ? this.history.steps : undefined,
      this.delegated,
    )
    for (const { detector, options, stepReaders } of planned)
      for (const check of detector.checks)
        if (
          check.scope !== 'service' &&
          check.tier === tier &&
          walk === (stepReaders.has(check) ? 'run steps' : check.scope)
        )
          this.runners.push(
            new CheckRunner({ detector, check, options, history: this.history, agent, annotations, services }),
          )
  }

  get isBehind(): boolean {
    return this.runners.length > 0 && this.position < this.events.length && !this.isAbandoned
  }

  /** Stops the work on a history that no longer stands. */
  abandon(): void {
    this.isAbandoned = true
  }

  /** Handles the next event, and returns it. */
  step(): HistoryEvent | undefined {
    const event = this.next()
    if (!event) return undefined
    for (const runner of this.runners) runner.handle(event)
    return this.record(event)
  }

  /** As `step`, with a promise where a check has a model to wait for. */
  stepWithModels(): HistoryEvent | undefined | Promise<HistoryEvent> {
    const event = this.next()
    if (!event) return undefined
    const waits = mapDefined(this.runners, (runner) => runner.handle(event))
    return waits.length === 0 ? this.record(event) : Promise.all(waits).then(() => this.record(event))
  }

  private next(): HistoryEvent | undefined {
    const event = this.events[this.position]
    if (event) this.onWork?.(event.operation.traceId)
    if (event?.type === 'step' && event.agent.isDelegated) this.delegated?.add(event.step)
    return event
  }

  private record(event: HistoryEvent): HistoryEvent {
    if (event.type === 'operation') this.history.operations.push(event.operation)
    if (event.type === 'step') this.history.steps.push(event.step)
    this.position++
    return event
  }
}
