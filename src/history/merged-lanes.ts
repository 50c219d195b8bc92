import type { Lane } from './lane.ts'
import { compareEntries, type Entry } from './order.ts'
import type { HistoryEvent, StepBuilder } from './step-builder.ts'

/** How much of a lane has been merged, and what the lane was then. */
interface Merged {
  readonly builder: StepBuilder
  readonly name: string | undefined
  readonly isDelegated: boolean
  readonly spans: number
}

interface SpanEvents {
  readonly entry: Entry
  readonly events: readonly HistoryEvent[]
}

/**
 * The events of all of a run's agents, steps included, in one order. It starts again whenever a span changes hands
 * between agents, so checks that need no steps walk `RunHistory.events`, which does not.
 */
export class MergedLanes {
  /** A new array whenever the past changed. */
  events: HistoryEvent[] = []
  private merged = new Map<Lane, Merged>()
  private last: Entry | undefined

  /** `touched` holds the lanes that have changed since the last call. */
  update(touched: readonly Lane[], all: Iterable<Lane>): void {
    const added = this.last && touched.every((lane) => this.onlyGrew(lane)) ? this.take(touched) : undefined
    const [first] = added ?? []
    const extendsOrder = added && (!first || compareEntries(this.last as Entry, first.entry) < 0)
    if (!extendsOrder) {
      this.events = []
      this.merged = new Map()
      this.last = undefined
    }
    for (const { entry, events } of extendsOrder ? added : this.take(all)) {
      this.events.push(...events)
      this.last = entry
    }
  }

  private onlyGrew(lane: Lane): boolean {
    const before = this.merged.get(lane)
    return (
      !before ||
      (before.builder === lane.builder && before.name === lane.name && before.isDelegated === lane.isDelegated)
    )
  }

  private take(lanes: Iterable<Lane>): SpanEvents[] {
    const taken: SpanEvents[] = []
    for (const lane of lanes) {
      const { builder, sequence, id, name, isDelegated } = lane
      const agent = isDelegated ? { id, name, isDelegated } : { id, name }
      for (let at = this.merged.get(lane)?.spans ?? 0; at < sequence.entries.length; at++) {
        const events = builder.events
          .slice(builder.eventCounts[at - 1] ?? 0, builder.eventCounts[at])
          .map((event) => (event.type === 'step' ? { ...event, agent } : event))
        taken.push({ entry: sequence.entries[at] as Entry, events })
      }
      this.merged.set(lane, { builder, name, isDelegated, spans: sequence.entries.length })
    }
    return taken.sort((a, b) => compareEntries(a.entry, b.entry))
  }
}
