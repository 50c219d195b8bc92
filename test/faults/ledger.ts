import { setTimeout as sleep } from 'node:timers/promises'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import type { Span } from '../../src/otlp/types.ts'

/** The statuses after which OTLP says to try again. */
const RETRYABLE = new Set([429, 502, 503, 504])
const FIRST_DELAY_MS = 50
const MAX_DELAY_MS = 500
const TIMEOUT_MS = 30_000

export const keyOf = ({ traceId, spanId }: Pick<Span, 'traceId' | 'spanId'>): string => `${traceId}/${spanId}`

/** A sender that writes down what it sent and what was acknowledged. It believes nothing else. */
export class Ledger {
  readonly sent = new Map<string, Span>()
  readonly acknowledged = new Set<string>()
  readonly problems: string[] = []
  /** Exports that were answered with a retryable status. */
  refusals = 0
  /** Ends all retrying. */
  isClosed = false

  constructor(private readonly currentUrl: () => string) {}

  async export(spans: readonly Span[], { retries }: { retries: boolean }): Promise<void> {
    for (const span of spans) this.sent.set(keyOf(span), span)
    const body = encodeTraces(spans)
    for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(2 * delayMs, MAX_DELAY_MS)) {
      const status = await this.post(body)
      if (status === 200) break
      if (status !== undefined && !RETRYABLE.has(status)) {
        this.problems.push(`a good export was refused for good, with status ${status}`)
        return
      }
      if (status !== undefined) this.refusals++
      if (!retries || this.isClosed) return
      await sleep(delayMs)
    }
    for (const span of spans) this.acknowledged.add(keyOf(span))
  }

  /** Undefined where no answer came. */
  private async post(body: Buffer): Promise<number | undefined> {
    try {
      const headers = { 'content-type': 'application/x-protobuf' }
      const signal = AbortSignal.timeout(TIMEOUT_MS)
      const response = await fetch(`${this.currentUrl()}/v1/traces`, { method: 'POST', headers, body, signal })
      await response.arrayBuffer()
      return response.status
    } catch {
      return undefined
    }
  }
}
