import type { Seat } from '../../config/workers.ts'
import type { Admission } from '../../engine/gate/admissions.ts'
import type { Channel } from '../../support/threads/channel.ts'
import { workerFor } from './holdings.ts'
import type { HostApi } from './protocol.ts'

/** A worker's side of who holds which trace. The main thread has the last word. */
export class Custody {
  private released = new Set<string>()
  /** The traces for which the main thread counts this worker as the holder, and which may not be in memory. */
  private doubtful = new Set<string>()

  constructor(
    private readonly host: Channel<HostApi>,
    private readonly seat: Seat,
    private readonly takeAdmissions: (traceId: string) => readonly Admission[],
  ) {}

  owns(conversationId: string): boolean {
    return workerFor(conversationId, this.seat.count) === this.seat.index
  }

  handOver(traceId: string, conversationId: string): void {
    this.host.tell('handOver', traceId, conversationId, this.takeAdmissions(traceId))
  }

  /** Gives those that this worker may read from storage. */
  async claim(traceIds: readonly string[]): Promise<string[]> {
    this.doubt(traceIds)
    return this.host.call('claim', traceIds)
  }

  noteReleased(traceId: string): void {
    this.released.add(traceId)
  }

  /** The traces that have gone to other workers since the last call. */
  takeReleased(): ReadonlySet<string> {
    const { released } = this
    this.released = new Set()
    return released
  }

  doubt(traceIds: Iterable<string>): void {
    for (const traceId of traceIds) this.doubtful.add(traceId)
  }

  /** Tells the main thread which of the doubted traces are not in memory. */
  settleDoubts(isInMemory: (traceId: string) => boolean): void {
    const absent = [...this.doubtful].filter((traceId) => !isInMemory(traceId))
    this.doubtful = new Set()
    if (absent.length > 0) this.host.tell('leave', absent)
  }
}
