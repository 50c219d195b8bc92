// What the main thread and an engine's worker say to each other.
import type { Admission } from '../../engine/gate/admissions.ts'
import type { Decision } from '../../engine/gate/gate.ts'
import type { Question } from '../../engine/gate/question.ts'
import type { Finding, FindingChange } from '../../findings/finding.ts'
import type { Batch } from '../../otlp/types.ts'
import type { LogFields, Logger } from '../../support/log.ts'
import type { StoredUpdate } from '../publishing-stage.ts'
import type { EmbeddingRows } from '../stored-embeddings.ts'
import type { UseStore } from './remote-store.ts'

/** Names one sending of a parcel. When the parcel is sent again, what is said under the old ticket is not heard. */
export type Ticket = number

/** Names the insert of one export. */
export type InsertId = number

/** Some work on one trace: its share of an export, or a refresh. */
export interface Parcel extends Batch {
  readonly traceId: string
  /** It brings the trace up to what storage holds, and needs no report unless that changes it. */
  readonly isRefresh: boolean
  /** Its work was cut short, so that some of it may have been done. */
  readonly isResumed?: boolean
  /** Stored findings from outside the run's checks, for it to count and revise. */
  readonly findings?: readonly Finding[]
  /** The calls that the trace's last worker let through. */
  readonly admissions?: readonly Admission[]
}

export interface SentParcel extends Parcel {
  readonly ticket: Ticket
  /** What another worker concluded of the trace is not stored yet. */
  readonly mustFlush: boolean
  /** Its records are stored only when `settle` says so of this insert. */
  readonly insert?: InsertId
}

/** What a worker starts with. */
export interface WorkerData {
  /** The memory of its `WorkMark`. */
  readonly mark: SharedArrayBuffer
  /** Whether an output must see spans before they are checked. If not, the worker need not wait for `arrive`. */
  readonly hasArrivals: boolean
}

export interface WorkerLoad {
  readonly modelBacklog: number
  readonly droppedWithModelWork: number
  readonly traces: number
  readonly historyBytes: number
  readonly isRetrying: boolean
}

export interface Report {
  readonly changes: readonly FindingChange[]
  readonly updates: readonly StoredUpdate[]
  readonly embeddings: readonly EmbeddingRows[]
  /** The parcels whose text checks it covers. */
  readonly tickets: readonly Ticket[]
}

export interface Inquiry {
  readonly question: Question
  readonly refuseOn: readonly string[] | undefined
  readonly muteKeys: ReadonlySet<string>
  /** Whether the trace was in memory when its spans were caught up with. */
  readonly wasInMemory: boolean
  /** By `sharedNow`. */
  readonly deadline: number
}

/** Or why there is none: the checks are not done, the trace has left the worker, or the model call may yet come. */
export type Answer = Decision | 'late' | 'left' | 'early'

export interface WorkerApi {
  add(parcels: readonly SentParcel[]): void
  settle(insert: InsertId, isStored: boolean): void
  /** Another worker holds the trace now. */
  release(traceId: string): void
  forgetErased(): void
  /** Resolves when the parcels sent so far are in memory, or their traces handed over. */
  sort(): Promise<true>
  finishText(): Promise<void>
  finishAll(): Promise<void>
  decide(inquiry: Inquiry): Promise<Answer>
}

export interface HostApi {
  readonly useStore: UseStore
  log(level: keyof Logger, message: string, fields?: LogFields): void
  /** Shows that the worker's event loop turns. Gives the bytes of the other workers' histories. */
  beat(load: WorkerLoad): number
  /** These parcels are about to be checked. `repeats` are the `spanKey`s of the spans that may have come before. */
  arrive(tickets: readonly Ticket[], repeats: ReadonlySet<string>): Promise<void>
  /** Resolves when this report, and every earlier one of any worker, is stored. */
  publish(report: Report, load: WorkerLoad): Promise<void>
  /** These parcels need no report. */
  finish(tickets: readonly Ticket[]): void
  /** Asks for stored traces of the worker's conversations. Gives those that it may read. */
  claim(traceIds: readonly string[]): Promise<string[]>
  /** The trace is in another worker's conversation. */
  handOver(traceId: string, conversationId: string, admissions: readonly Admission[]): void
  /** These traces are not in memory. */
  leave(traceIds: readonly string[]): void
  refresh(traceIds: readonly string[]): void
  erased(traces: ReadonlyMap<string, ReadonlySet<string>>): void
}

/** Milliseconds, on a clock that all threads share. */
export function sharedNow(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000
}
