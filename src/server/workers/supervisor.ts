import { type Seat, startWorker, type WorkerHost } from '../../config/workers.ts'
import type { Background } from '../../support/background.ts'
import { UserError } from '../../support/errors.ts'
import type { Thread } from '../../support/threads/thread.ts'
import type { HostApi, WorkerApi, WorkerData, WorkerLoad } from './protocol.ts'
import { WorkMark } from './work-mark.ts'

export interface SupervisorParts {
  readonly host: WorkerHost
  readonly seat: Seat
  readonly api: HostApi
  readonly hasArrivals: boolean
  readonly background: Background
  /** With the trace that it worked on last. */
  onEnded(cause: Error, traceId: string): void
  onReplaced(): void
}

const LOOK_INTERVAL_MS = 1000
/** So that a worker which cannot start does not take a whole core. */
const REPLACE_AFTER_MS = 1000
const NO_LOAD: WorkerLoad = { modelBacklog: 0, droppedWithModelWork: 0, traces: 0, historyBytes: 0, isRetrying: false }

/** Keeps one worker running: it replaces one that dies, or whose event loop stands still. */
export class Supervisor {
  load = NO_LOAD
  /** Undefined between one worker and the next. */
  thread: Thread<WorkerApi> | undefined
  /** Counted in looks, so that a process which was suspended blames no worker. Undefined until it has started. */
  private silentLooks: number | undefined
  private onStarted: (() => void) | undefined

  constructor(private readonly parts: SupervisorParts) {}

  async start(): Promise<void> {
    const { background } = this.parts
    background.signal.addEventListener('abort', () => void this.thread?.end())
    background.every(LOOK_INTERVAL_MS, () => this.look())
    const started = new Promise<void>((resolve) => {
      this.onStarted = resolve
    })
    const failure = await Promise.race([started, this.spawn().ended])
    if (failure) throw new UserError(`A worker thread for the checks could not start: ${failure.message}`)
    this.onStarted = undefined
  }

  noteBeat(load: WorkerLoad): void {
    this.load = load
    this.silentLooks = 0
    this.onStarted?.()
  }

  /** Gives undefined if there is no worker, or it ends first. */
  async ask<Result>(question: (thread: Thread<WorkerApi>) => Promise<Result>): Promise<Result | undefined> {
    const { thread } = this
    return (
      thread &&
      question(thread).catch((error) => {
        if (thread.isOpen) throw error
        return undefined
      })
    )
  }

  private spawn(): Thread<WorkerApi> {
    const { host, seat, api, hasArrivals } = this.parts
    const mark = new WorkMark()
    const data: WorkerData = { mark: mark.memory, hasArrivals }
    const thread = startWorker<WorkerApi>('dist/server/workers/main.js', host, { seat, api, data })
    this.thread = thread
    void thread.ended.then((cause) => this.replace(cause, mark.traceId))
    return thread
  }

  private replace(cause: Error, traceId: string): void {
    const { background, onEnded, onReplaced } = this.parts
    this.thread = undefined
    this.silentLooks = undefined
    if (background.signal.aborted || this.onStarted) return
    onEnded(cause, traceId)
    this.load = NO_LOAD
    setTimeout(() => {
      if (background.signal.aborted) return
      this.spawn()
      onReplaced()
    }, REPLACE_AFTER_MS)
  }

  private look(): void {
    const seconds = this.parts.host.config.pipeline.hung_after_seconds
    if (this.silentLooks === undefined || ++this.silentLooks * LOOK_INTERVAL_MS <= seconds * 1000) return
    void this.thread?.end(new Error(`One step took longer than ${seconds} s (pipeline.hung_after_seconds).`))
  }
}
