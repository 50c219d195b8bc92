import { type FindingChange, isNews } from '../findings/finding.ts'
import type { Output, TraceUpdate } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import type { Release } from '../support/receipts.ts'
import { SerialTask } from '../support/serial-task.ts'
import type { Mutes } from './mutes.ts'
import type { StoredEmbeddings } from './stored-embeddings.ts'

/**
 * An insert costs as much CPU time as checking dozens of spans, however few its rows. So what alerts nobody waits this
 * long after the last round, and gathers.
 */
const REST_MS = 300

class Round {
  readonly changes: FindingChange[] = []
  readonly traces = new Map<string, TraceUpdate>()
  readonly releases: Release[] = []
  isUrgent = false
}

/** Stores what the checks conclude, many runs' at a time, and tells the outputs. */
export class Publisher {
  private next = new Round()
  private current: Round | undefined
  private readonly task: SerialTask
  private restUntil = 0
  private endRest: (() => void) | undefined
  private callersWaiting = 0

  constructor(
    private readonly store: Store,
    private readonly embeddings: StoredEmbeddings,
    private readonly mutes: Mutes,
    private readonly outputs: readonly Output[],
    private readonly background: Background,
  ) {
    this.task = new SerialTask(() => this.publish(), background.onError)
  }

  /** `releases` are called once all of it is stored. */
  add(changes: readonly FindingChange[], traces: readonly TraceUpdate[], releases: readonly Release[] = []): void {
    const { next } = this
    for (const change of changes) next.changes.push(change)
    for (const release of releases) next.releases.push(release)
    for (const update of traces) {
      const earlier = next.traces.get(update.summary.trace_id)
      next.traces.set(update.summary.trace_id, earlier ? { ...update, previous: earlier.previous } : update)
    }
    next.isUrgent ||=
      traces.length === 0 || changes.some((change) => change.finding.severity !== 'info' && isNews(change))
    if (next.isUrgent) this.endRest?.()
    this.task.request()
  }

  isPublishing(traceId: string): boolean {
    return this.next.traces.has(traceId) || this.current?.traces.has(traceId) === true
  }

  idle(): Promise<void> {
    return this.hurryFor(this.task.idle())
  }

  /** Publishes without resting until the work that a caller waits for is done. */
  async hurryFor(work: Promise<void>): Promise<void> {
    this.callersWaiting++
    this.endRest?.()
    await work.finally(() => this.callersWaiting--)
  }

  private async rest(): Promise<void> {
    const restMs = this.restUntil - performance.now()
    if (restMs <= 0 || this.next.isUrgent || this.callersWaiting > 0) return
    let timer: NodeJS.Timeout | undefined
    await new Promise<void>((resolve) => {
      this.endRest = resolve
      timer = setTimeout(resolve, restMs)
    })
    clearTimeout(timer)
  }

  private async publish(): Promise<void> {
    const { store, background } = this
    await this.rest()
    const round = this.next
    this.current = round
    this.next = new Round()
    const publication = { changes: await this.mutes.flag(round.changes), traces: [...round.traces.values()] }
    const writeEmbeddings = this.embeddings.takeWrite()
    for (const output of this.outputs) await output.beforeStoring?.(publication)
    await background.persist(() => store.findings.write(round.changes.map(({ finding }) => finding)))
    await background.persist(writeEmbeddings)
    // Last, since a summary says that its trace's work is done.
    await background.persist(() => store.traces.write(publication.traces.map(({ summary }) => summary)))
    this.current = undefined
    this.restUntil = performance.now() + REST_MS
    for (const output of this.outputs) {
      try {
        output.onPublished?.(publication)
      } catch (error) {
        background.onError(error)
      }
    }
    for (const release of round.releases) release()
  }
}
