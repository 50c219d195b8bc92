import { serialize } from 'node:v8'
import { startWorker, type WorkerHost } from '../../config/workers.ts'
import type { Batch } from '../../otlp/types.ts'
import type { Thread } from '../../support/threads/thread.ts'
import type { Checker } from './checker.ts'
import type { WorkerApi } from './worker.ts'

interface Member {
  readonly thread: Thread<WorkerApi>
  jobs: number
}

/** Gives each job to the worker thread that has the fewest. */
export class CheckerPool implements Checker {
  private readonly members: Member[]

  constructor(host: WorkerHost, count: number) {
    this.members = Array.from({ length: count }, (_, index) => ({
      thread: startWorker<WorkerApi>('dist/offline/analyze/worker.js', host, { seat: { index, count } }),
      jobs: 0,
    }))
  }

  checkTrace(records: Batch): ReturnType<Checker['checkTrace']> {
    return this.give((thread) => thread.call('checkTrace', serialize(records)))
  }

  checkConversations(records: Batch): ReturnType<Checker['checkConversations']> {
    return this.give((thread) => thread.call('checkConversations', serialize(records)))
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map(({ thread }) => thread.end()))
  }

  private give<Result>(job: (thread: Thread<WorkerApi>) => Promise<Result>): Promise<Result> {
    const member = this.members.reduce((least, other) => (other.jobs < least.jobs ? other : least))
    member.jobs++
    return job(member.thread).finally(() => member.jobs--)
  }
}
