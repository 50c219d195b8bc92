import { MEGABYTE } from '../../support/bytes.ts'
import { RetryableError } from '../../support/errors.ts'
import type { ReceiverSettings } from './settings.ts'

/** One request's share of the budget. */
export interface Lease {
  /** Counts bytes that are now in memory. False means that the request must `waitForRoom` before it takes more. */
  take(bytes: number): boolean
  /** Rejects with `RetryableError` once the request has waited too long. */
  waitForRoom(): Promise<void>
  release(): void
}

interface Holder {
  bytes: number
  patienceMs: number
  wake: (() => void) | undefined
}

type BudgetSettings = Pick<ReceiverSettings, 'max_in_flight_mb' | 'max_in_flight_requests' | 'max_wait_seconds'>

/** Freed room goes to a few requests, which then finish, and is not spread thin over all that wait. */
const ROOM_PER_WOKEN_REQUEST = MEGABYTE

const overloaded = (setting: string): RetryableError =>
  new RetryableError(`too many exports are in flight (receiver.${setting}): send it again shortly`, 'overloaded')

/**
 * Bounds the bytes of requests in flight. Bytes count as they arrive, so a client that stalls holds only what it
 * has sent. A request that finds no room waits unread before it is refused, because some exporters never retry.
 * One request at a time may overdraw: otherwise half-read requests could fill the budget and wait on each other.
 */
export class Budget {
  private used = 0
  /** Oldest first. */
  private readonly holders = new Set<Holder>()
  private waiting = 0
  private overdrawer: Holder | undefined
  private readonly limit: number

  constructor(private readonly settings: BudgetSettings) {
    this.limit = settings.max_in_flight_mb * MEGABYTE
  }

  get bytesInFlight(): number {
    return this.used
  }

  /** `patienceMs` is how long the request may wait in all. */
  lease(patienceMs = this.settings.max_wait_seconds * 1000): Lease {
    if (this.holders.size >= this.settings.max_in_flight_requests) throw overloaded('max_in_flight_requests')
    const holder: Holder = { bytes: 0, patienceMs, wake: undefined }
    this.holders.add(holder)
    return {
      take: (bytes) => {
        holder.bytes += bytes
        this.used += bytes
        return this.hasRoomFor(holder)
      },
      waitForRoom: () => this.waitForRoom(holder),
      release: () => this.release(holder),
    }
  }

  private hasRoomFor(holder: Holder): boolean {
    return this.used < this.limit || this.overdrawer === holder
  }

  private waitForRoom(holder: Holder): Promise<void> {
    const wouldJumpQueue = holder.bytes === 0 && this.waiting > 0
    if (this.hasRoomFor(holder) && !wouldJumpQueue) return Promise.resolve()
    return new Promise((resolve, reject) => {
      const since = performance.now()
      const stopWaiting = (): void => {
        clearTimeout(timer)
        holder.patienceMs -= performance.now() - since
        holder.wake = undefined
        this.waiting--
      }
      const timer = setTimeout(
        () => {
          stopWaiting()
          reject(overloaded('max_in_flight_mb'))
        },
        Math.max(0, holder.patienceMs),
      )
      holder.wake = () => {
        stopWaiting()
        resolve()
      }
      this.waiting++
      this.wakeOldest()
    })
  }

  private release(holder: Holder): void {
    if (!this.holders.delete(holder)) return
    holder.wake?.()
    this.used -= holder.bytes
    if (this.overdrawer === holder) this.overdrawer = undefined
    this.wakeOldest()
  }

  private wakeOldest(): void {
    let room = this.limit - this.used
    for (const holder of this.holders) {
      if (this.waiting === 0 || (room <= 0 && this.overdrawer)) return
      if (!holder.wake) continue
      if (room <= 0) this.overdrawer = holder
      room -= ROOM_PER_WOKEN_REQUEST
      holder.wake()
    }
  }
}
