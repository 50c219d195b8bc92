import { patternKey, patternOf } from '../../findings/pattern.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { getOrCreate } from '../../support/maps.ts'
import { Turns } from '../../support/turns.ts'
import type { DeliveryQueue, QueueItem } from '../delivery-queue.ts'
import { WaitingList } from '../waiting-list.ts'
import type { WebhookParts } from './courier.ts'
import { type FindingEvent, queueItemFor } from './event.ts'
import { type HeldEvent, summaryOf, type Window } from './summary.ts'

/** What waits in storage for each event of a window. The one that was sent at once only notes that the window is open. */
interface Member {
  readonly window: Window
  readonly held?: HeldEvent
}

interface Group {
  readonly window: Window
  readonly entries: OutboxEntry[]
  /** By id, in order. */
  readonly held: Map<string, HeldEvent>
}

export interface Offer {
  readonly event: FindingEvent
  /** Whether its finding's last event was held back. */
  readonly followsHeld: boolean
}

const LOOK_INTERVAL_MS = 500

const memberIn = ({ payload }: QueueItem): Member => JSON.parse(payload)

export const heldEventIn = (item: QueueItem): HeldEvent | undefined => memberIn(item).held

/** Queues a pattern's first incident at once, and the rest of its window as one summary. */
export class Grouping {
  private readonly list: WaitingList
  private readonly turns = new Turns()
  /** By window id. */
  private readonly groups = new Map<string, Group>()
  /** By pattern, and by the id of each finding that it holds. */
  private readonly windows = new Map<string, Window>()

  /** With a `windowMs` of 0 it opens no window, and still closes those that an earlier process opened. */
  constructor(
    listName: string,
    private readonly windowMs: number,
    private readonly queue: DeliveryQueue,
    private readonly parts: WebhookParts,
  ) {
    this.list = new WaitingList(listName, parts.store, parts.background)
  }

  async open(): Promise<void> {
    this.keep(await this.list.open())
    this.parts.background.every(LOOK_INTERVAL_MS, () => this.turns.take(() => this.closeDue()))
  }

  adopt(listName: string): Promise<void> {
    return this.turns.take(async () => this.keep(await this.list.adopt(listName)))
  }

  /** Resolves once every event is in storage, with those that are held back. */
  offer(offers: readonly Offer[]): Promise<Set<FindingEvent>> {
    return this.turns.take(async () => {
      await this.closeDue()
      const opened = new Map<string, Window>()
      const held = new Set<FindingEvent>()
      const items: QueueItem[] = []
      for (const offer of offers) {
        const { event } = offer
        const member = this.memberFor(offer, opened)
        if (!member) continue
        for (const key of keysOf(member)) opened.set(key, member.window)
        if (member.held) held.add(event)
        items.push({ traceId: event.data.trace_id, itemId: event.data.id, payload: JSON.stringify(member) })
      }
      // The window is stored first. After a crash between the two, its first event is offered again, and known by its id.
      this.keep(await this.list.add(items))
      await this.queue.append(offers.flatMap(({ event }) => (held.has(event) ? [] : queueItemFor(event))))
      return held
    })
  }

  /** Undefined for an event that has nothing to do with a window. A retraction goes the way that its finding went. */
  private memberFor({ event, followsHeld }: Offer, opened: ReadonlyMap<string, Window>): Member | undefined {
    const { id, type, data } = event
    const windowAt = (key: string) => opened.get(key) ?? this.windows.get(key)
    const own = windowAt(data.id)
    const isRetraction = type === 'finding.retracted'
    if (!own && (this.windowMs === 0 || (isRetraction && !followsHeld))) return undefined
    const since = Date.now()
    const window = own ??
      windowAt(patternKey(data)) ?? { id, pattern: patternOf(data), since, until: since + this.windowMs }
    if (window.id === id && !isRetraction) return { window }
    return { window, held: { id, type, finding: { id: data.id, severity: data.severity } } }
  }

  private keep(entries: readonly OutboxEntry[]): void {
    for (const entry of entries) {
      const member = memberIn(entry)
      const { window, held } = member
      const group = getOrCreate(this.groups, window.id, (): Group => ({ window, entries: [], held: new Map() }))
      group.entries.push(entry)
      if (held) group.held.set(held.id, held)
      for (const key of keysOf(member)) this.windows.set(key, group.window)
    }
  }

  /** A crash between queueing a summary and closing its window repeats the summary, under the same id. */
  private async closeDue(): Promise<void> {
    const due = [...this.groups.values()].filter(({ window }) => window.until <= Date.now())
    for (const { window, entries, held } of due) {
      const summary = await summaryOf(window, [...held.values()], this.parts)
      if (summary) await this.queue.append([queueItemFor(summary)])
      await this.list.remove(entries)
      this.groups.delete(window.id)
      for (const key of [patternKey(window.pattern), ...entries.map(({ itemId }) => itemId)])
        if (this.windows.get(key) === window) this.windows.delete(key)
    }
  }
}

function keysOf({ window, held }: Member): string[] {
  return [patternKey(window.pattern), ...(held ? [held.finding.id] : [])]
}
