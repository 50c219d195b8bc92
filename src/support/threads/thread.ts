import { Worker } from 'node:worker_threads'
import { messageOf } from '../errors.ts'
import { Channel } from './channel.ts'

/** Gives code the same depth as on the main thread, so that what is nested too deeply does not depend on the thread. */
const STACK_MB = 1.15

/** A worker thread, with a channel to it. Once it has ended, calls to it reject with the cause. */
export class Thread<Theirs> extends Channel<Theirs> {
  /** Resolves with the cause. */
  readonly ended: Promise<Error>
  private readonly worker: Worker
  private onEnded: (cause: Error) => void = () => {}

  constructor(script: string, workerData: unknown, api: object) {
    const worker = new Worker(script, { workerData, resourceLimits: { stackSizeMb: STACK_MB } })
    super(worker)
    this.worker = worker
    this.ended = new Promise((resolve) => {
      this.onEnded = resolve
    })
    const fail = (cause: unknown): void => void this.end(new Error(messageOf(cause), { cause }))
    this.serve(api, fail)
    worker.on('error', fail).on('exit', (code) => fail(`A worker thread ended with code ${code}.`))
  }

  /** Stops it wherever it is. Nothing more is heard from it. */
  async end(cause = new Error('The worker thread was stopped.')): Promise<void> {
    this.close(cause)
    this.onEnded(cause)
    await this.worker.terminate()
  }
}
