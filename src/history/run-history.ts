import type { Operation } from '../dialects/operation.ts'
import { MultiMap } from '../support/multi-map.ts'
import { Lane } from './lane.ts'
import { type Entry, isSamePosition } from './order.ts'
import { Sequence } from './sequence.ts'
import { type HistoryEvent, NO_INPUT } from './step-builder.ts'
import type { EntryChange } from './trace-history.ts'

/** The histories of one run (a conversation, or a trace that is in none): each agent's, and that of all its spans. */
export class RunHistory {
  /** All spans, and the end of each agent invocation. A new array whenever the past changed. */
  events: HistoryEvent[] = []
  /** The spans that report metrics, in order. */
  withMetrics: Operation[] = []
  private readonly sequence = new Sequence()
  private readonly lanes = new Map<string, Lane>()
  private readonly lanesOfTraces = new MultiMap<string, Lane>()
  private readonly touched = new Set<string>()
  /** A span that only changes hands between agents keeps its place among all spans. */
  private readonly places = new Map<Operation, Entry>()
  private readonly laneOfAgent = new Map<Operation, Lane>()

  /** In order. */
  get spans(): Operation[] {
    return this.sequence.entries.map(({ operation }) => operation)
  }

  get allLanes(): Iterable<Lane> {
    return this.lanes.values()
  }

  lane(id: string): Lane | undefined {
    return this.lanes.get(id)
  }

  lanesOf(traceId: string): Iterable<Lane> {
    return this.lanesOfTraces.get(traceId)
  }

  change({ before, after }: EntryChange): void {
    this.touched.add(after.lane)
    if (before === after) return
    const keepsPlace = before?.operation === after.operation && isSamePosition(before, after)
    if (before && keepsPlace) this.leaveLane(before)
    else if (before) this.remove(before)
    if (!keepsPlace) {
      this.places.set(after.operation, after)
      this.sequence.add(after)
    }
    const lane = this.lanes.get(after.lane) ?? new Lane(after.lane)
    this.lanes.set(after.lane, lane)
    lane.sequence.add(after)
    this.lanesOfTraces.add(after.operation.traceId, lane)
    if (after.operation.kind === 'agent') this.laneOfAgent.set(after.operation, lane)
  }

  remove(entry: Entry): void {
    this.leaveLane(entry)
    const place = this.places.get(entry.operation)
    if (place) this.sequence.remove(place)
    this.places.delete(entry.operation)
    this.laneOfAgent.delete(entry.operation)
  }

  /** Applies the changes, and returns the lanes that they touched. One that is left empty is gone. */
  apply(): Lane[] {
    let agentRunsChanged = false
    const lanes: Lane[] = []
    for (const key of this.touched) {
      const lane = this.lanes.get(key)
      if (!lane) continue
      const { builder: before } = lane
      if (lane.apply() && before.runs.size > 0) agentRunsChanged = true
      if (lane.sequence.entries.length === 0) {
        this.lanes.delete(key)
        for (const { operation } of before.events) this.lanesOfTraces.delete(operation.traceId, lane)
      }
      lanes.push(lane)
    }
    this.touched.clear()
    const added = this.sequence.apply()
    if (!added || agentRunsChanged) {
      this.events = []
      this.withMetrics = []
    }
    for (const { operation } of added && !agentRunsChanged ? added : this.sequence.entries) this.addEvents(operation)
    return lanes
  }

  private leaveLane(entry: Entry): void {
    this.touched.add(entry.lane)
    this.lanes.get(entry.lane)?.sequence.remove(entry)
  }

  private addEvents(operation: Operation): void {
    this.events.push({ type: 'operation', operation, newInput: NO_INPUT })
    if (operation.signals?.metrics) this.withMetrics.push(operation)
    const run = this.laneOfAgent.get(operation)?.builder.runs.get(operation)
    if (run) this.events.push({ type: 'agent', operation, run })
  }
}
