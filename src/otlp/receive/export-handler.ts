import { setTimeout as sleep } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { messageOf, RetryableError } from '../../support/errors.ts'
import type { LogFields, Logger } from '../../support/log.ts'
import type { Address } from '../../support/net/address.ts'
import { createBearerCheck } from '../../support/net/bearer.ts'
import { excerpt } from '../../support/text.ts'
import { DecodeError, type DecodeLimits, describeRejections } from '../decoding.ts'
import { type ExportResponse, FULL_SUCCESS } from '../replies.ts'
import type { Encoding, Signal } from '../signals.ts'
import type { Batch } from '../types.ts'
import { BodyReader } from './body.ts'
import { Budget, type Lease } from './budget.ts'
import { decodeMetrics, decodeRecords } from './decode-request.ts'
import { Refusal, type RefusalReason, refusalFor, unavailable } from './refusal.ts'
import type { ReceiverSettings } from './settings.ts'

/** Where exports go. The sender's reply waits for it, and any failure tells the sender to retry. */
export interface Sink {
  /** Called before a request is decoded. It waits a while at most, and `accept` decides. */
  waitForRoom?(): Promise<unknown>
  /** `bytes` is the request's size after decompression, and `waitedMs` its wait so far. Never given an empty batch. */
  accept(batch: Batch, bytes: number, waitedMs: number): Promise<void>
  acceptMetrics(protobufRequest: Uint8Array): Promise<ExportResponse>
  /** `count` is the number of records, where the request was read far enough to know it. */
  onRefused?(signal: Signal, reason: RefusalReason, count?: number): void
}

export interface ReceiverOptions {
  address: Address
  settings: ReceiverSettings
  logger: Logger
  sink: Sink
  /** Give the same one to every receiver of a process. */
  budget?: Budget
}

export interface Receiver {
  /** As bound, so with the real port. */
  address: Address
  /** Stops listening, and resolves once the calls in flight have been answered. */
  close(): Promise<void>
}

/** One export, as its transport presents it. */
export interface ExportCall {
  signal: Signal
  authorization: string | undefined
  /** For a sender that may never retry: how much longer it waits for an answer, in milliseconds. */
  timeLeftMs?(): number
  /** Throws a `Refusal` where the headers alone rule the call out. */
  checkHeaders(): Encoding
  readBody(reader: BodyReader): Promise<Buffer>
}

const BYTES_PER_VALUE = 64
const RETRY_AFTER_MS = 250
const REPEAT_WARNING_AFTER_MS = 30_000
const REMEMBERED_WARNINGS = 64

/** Starts the work in the same turn in which it finds room, so that no other request takes that first. */
async function withRoom<T>(lease: Lease, work: () => T): Promise<T> {
  while (!lease.take(0)) await lease.waitForRoom()
  return work()
}

/** What both receivers do with an export: check it, read it, decode it, hand it on, and account for a refusal. */
export class ExportHandler {
  private readonly budget: Budget
  private readonly limits: DecodeLimits
  private readonly isAuthorized: (authorization: string | undefined) => boolean
  private isDraining = false
  private readonly calls = new Set<Promise<unknown>>()
  private readonly recentWarnings = new LRUCache<string, true>({
    max: REMEMBERED_WARNINGS,
    ttl: REPEAT_WARNING_AFTER_MS,
  })

  constructor(private readonly options: ReceiverOptions) {
    const { settings } = options
    this.budget = options.budget ?? new Budget(settings)
    this.limits = {
      maxDepth: settings.max_depth,
      maxAttributes: settings.max_attributes,
      maxValues: settings.max_values,
    }
    this.isAuthorized = createBearerCheck(settings.bearer_tokens)
  }

  /** Never rejects. */
  async handle(call: ExportCall): Promise<ExportResponse | Refusal> {
    const outcome = this.receive(call).catch((error) => this.refuse(call.signal, refusalFor(error)))
    this.calls.add(outcome)
    return outcome.finally(() => this.calls.delete(outcome))
  }

  /** Resolves when no call is in flight. */
  async drained(): Promise<void> {
    this.isDraining = true
    while (this.calls.size > 0) await Promise.allSettled(this.calls)
  }

  /** Senders repeat a mistake with every batch, so each kind of warning is logged only now and then. */
  warn(message: string, fields?: LogFields, kind = message): void {
    if (this.recentWarnings.has(kind)) return
    this.recentWarnings.set(kind, true)
    this.options.logger.warn(message, fields)
  }

  private async receive(call: ExportCall): Promise<ExportResponse | Refusal> {
    const encoding = call.checkHeaders()
    if (!this.isAuthorized(call.authorization)) {
      throw new Refusal('unauthenticated', 'a valid token is needed: send the header Authorization: Bearer TOKEN')
    }
    const lease = this.budget.lease(call.timeLeftMs?.())
    try {
      await lease.waitForRoom()
      const body = await call.readBody(new BodyReader(this.options.settings, lease))
      if (call.signal !== 'metrics') return await this.receiveRecords(call, call.signal, body, encoding, lease)
      const request = await withRoom(lease, () => decodeMetrics(body, encoding, this.limits))
      if (!request) return FULL_SUCCESS
      const outcome = await this.deliver(call, () => this.options.sink.acceptMetrics(request))
      if (!(outcome instanceof Refusal) && outcome.rejected > 0)
        this.warn(`Metrics were not kept: ${outcome.message}.`, undefined, 'metrics rejected')
      return outcome
    } finally {
      lease.release()
    }
  }

  private async receiveRecords(
    call: ExportCall,
    signal: 'traces' | 'logs',
    body: Buffer,
    encoding: Encoding,
    lease: Lease,
  ): Promise<ExportResponse | Refusal> {
    const { sink } = this.options
    // A request waits as its bytes, which take far less memory than its records.
    const readAt = performance.now()
    await sink.waitForRoom?.()
    const decoded = await withRoom(lease, () => {
      const records = decodeRecords(signal, body, encoding, this.limits)
      // Decoding takes more memory than the bytes did, and that is counted before any other request decodes.
      lease.take(records.values * BYTES_PER_VALUE)
      return records
    })
    const { spans, logs, rejected } = decoded
    const count = spans.length + logs.length
    if (count > 0) {
      const waits = [performance.now() - readAt]
      // A further try on the sender's behalf may wait anew.
      const accept = (): Promise<void> => sink.accept({ spans, logs }, body.length, waits.pop() ?? 0)
      const outcome = await this.deliver(call, accept, count)
      if (outcome instanceof Refusal) return outcome
    }
    if (rejected === 0) return FULL_SUCCESS
    const message = describeRejections(decoded)
    sink.onRefused?.(signal, 'invalid', rejected)
    this.warn(`An export was accepted in part: ${message}`, { signal }, `${signal} partial`)
    return { rejected, message }
  }

  /** While a sender's deadline allows, the sink is tried again on its behalf. */
  private async deliver<T>(call: ExportCall, accept: () => Promise<T>, count?: number): Promise<T | Refusal> {
    for (;;) {
      try {
        return await accept()
      } catch (error) {
        const isRetryable = error instanceof RetryableError
        if (!isRetryable || this.isDraining || (call.timeLeftMs?.() ?? 0) < RETRY_AFTER_MS) {
          const refusal = isRetryable || error instanceof DecodeError ? refusalFor(error) : unavailable(error)
          return this.refuse(call.signal, refusal, count)
        }
      }
      await sleep(RETRY_AFTER_MS)
    }
  }

  private refuse(signal: Signal, refusal: Refusal, count?: number): Refusal {
    const { reason } = refusal
    this.options.sink.onRefused?.(signal, reason, count)
    const cause = refusal.cause === undefined ? undefined : excerpt(messageOf(refusal.cause))
    this.warn(`Refused an export: ${refusal.message}`, { signal, reason, cause }, `${signal} ${reason}`)
    return refusal
  }
}
