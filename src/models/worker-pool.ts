import { Worker } from 'node:worker_threads'
import { NativeGate } from './native-gate.ts'
import type { OutputOf, Reply, Request, TaskName } from './worker/tasks.ts'

interface Job {
  readonly request: Request
  readonly resolve: (outputs: unknown[]) => void
  readonly reject: (error: Error) => void
  crashes: number
}

export interface PoolOptions {
  /** With false, the process may end while a thread is at work. */
  readonly holdsProcess?: boolean
  /** With true, the threads give way to the process's other work. */
  readonly givesWay?: boolean
}

/** A job that brings down two workers is taken to be the cause. */
const MAX_CRASHES = 2

/**
 * Threads are started only when work is waiting, and an idle one does not keep the process alive. Pool libraries keep
 * it alive while a thread is busy, which the SDK must not do.
 */
export class WorkerPool {
  private readonly waiting: Job[] = []
  private readonly idle = new Set<Worker>()
  private readonly busy = new Map<Worker, Job>()
  private readonly unfinished = new Set<Promise<unknown>>()
  private readonly gate = new NativeGate()
  private readonly onProcessExit = (): void => this.gate.shutAndWait()
  private isClosed = false

  constructor(
    private readonly script: string,
    private readonly size: number,
    private readonly options: PoolOptions = {},
  ) {}

  async run<T extends TaskName>(request: Request<T>): Promise<OutputOf<T>[]> {
    if (this.isClosed) throw new Error('the models are closed')
    const outputs = new Promise<unknown[]>((resolve, reject) => {
      this.waiting.push({ request, resolve, reject, crashes: 0 })
    })
    this.unfinished.add(outputs)
    this.dispatch()
    try {
      return (await outputs) as OutputOf<T>[]
    } finally {
      this.unfinished.delete(outputs)
    }
  }

  /** Jobs that are unfinished are rejected. */
  async close(): Promise<void> {
    this.isClosed = true
    this.gate.shut()
    for (const job of this.waiting.splice(0)) job.reject(new Error('the models are closed'))
    await Promise.allSettled(this.unfinished)
    await Promise.all([...this.idle].map((worker) => worker.terminate()))
    process.off('exit', this.onProcessExit)
  }

  private dispatch(): void {
    while (this.busy.size < this.size) {
      const job = this.waiting.shift()
      if (job === undefined) return
      const [worker = this.spawn()] = this.idle
      this.idle.delete(worker)
      this.busy.set(worker, job)
      if (this.options.holdsProcess ?? true) worker.ref()
      else worker.unref()
      worker.postMessage(job.request)
    }
  }

  private spawn(): Worker {
    process.off('exit', this.onProcessExit).on('exit', this.onProcessExit)
    const argv = this.options.givesWay ? ['--give-way'] : []
    // The parent's flags, such as a loader or --input-type, are not meant for this script.
    const worker = new Worker(this.script, { execArgv: [], argv, workerData: this.gate.cells })
    let failure: Error | undefined
    worker.on('message', (reply: Reply) => this.onReply(worker, reply))
    worker.on('error', (error) => {
      failure = error
    })
    worker.on('exit', (code) => this.onExit(worker, failure ?? new Error(`its thread ended with code ${code}`)))
    return worker
  }

  private onReply(worker: Worker, reply: Reply): void {
    const job = this.busy.get(worker)
    this.busy.delete(worker)
    this.idle.add(worker)
    worker.unref()
    if ('error' in reply) job?.reject(new Error(reply.error))
    else job?.resolve(reply.outputs)
    this.dispatch()
  }

  private onExit(worker: Worker, failure: Error): void {
    const job = this.busy.get(worker)
    this.busy.delete(worker)
    this.idle.delete(worker)
    if (job !== undefined) {
      job.crashes += 1
      if (job.crashes < MAX_CRASHES && !this.isClosed) this.waiting.unshift(job)
      else job.reject(failure)
    }
    this.dispatch()
  }
}
