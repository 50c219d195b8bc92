import { setMaxListeners } from 'node:events'
import { isPassing, messageOf } from './errors.ts'
import type { Logger } from './log.ts'
import { retry } from './retry.ts'
import { SerialTask } from './serial-task.ts'

/** What the background work of one server shares: a way to outlast an outage of storage, and a way to stop. */
export class Background {
  private readonly stopping = new AbortController()
  private readonly timers: NodeJS.Timeout[] = []
  readonly signal: AbortSignal = this.stopping.signal

  private readonly failing = new Set<object>()

  constructor(readonly logger: Logger) {
    setMaxListeners(0, this.signal)
  }

  /** Tries a call to storage until it succeeds. Rejects on a permanent error, and when the server stops. */
  persist<T>(call: () => Promise<T>): Promise<T> {
    return retry(call, {
      signal: this.signal,
      onFailure: (error) => {
        if (!isPassing(error)) throw error
        this.failing.add(call)
        return void this.logger.warn('Storage failed; trying again.', { cause: messageOf(error) })
      },
    }).finally(() => this.failing.delete(call))
  }

  /** Whether any call to storage is being tried again. */
  get isRetrying(): boolean {
    return this.failing.size > 0
  }

  /** For errors that nobody awaits. Those that stopping causes are expected. */
  readonly onError = (error: unknown): void => {
    if (!this.signal.aborted) this.logger.error('Background work failed.', { cause: messageOf(error) })
  }

  /** Runs a job now and then, one turn at a time, until the server stops. */
  every(intervalMs: number, job: () => Promise<void> | void): void {
    const task = new SerialTask(async () => (this.signal.aborted ? undefined : job()), this.onError)
    this.timers.push(setInterval(() => task.isBusy || task.request(), intervalMs).unref())
  }

  stop(): void {
    for (const timer of this.timers) clearInterval(timer)
    this.stopping.abort()
  }
}
