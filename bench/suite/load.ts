import { setTimeout as sleep } from 'node:timers/promises'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import type { Span } from '../../src/otlp/types.ts'
import { inExports } from '../traffic/index.ts'

export interface Export {
  readonly body: Uint8Array
  readonly spans: number
}

const SENDERS = 4
const RETRY_MS = 100
const RETRY_STATUSES = [429, 503]
export const PATIENCE_MS = 180_000

/** Encoded beforehand, so that making the traffic takes no time from the receiver. */
export function encodeExports(spans: Iterable<Span>, maxSpans?: number): Export[] {
  return Array.from(inExports(spans, maxSpans), (batch) => ({ body: encodeTraces(batch), spans: batch.length }))
}

export const spansIn = (exports: readonly Export[]): number => exports.reduce((sum, { spans }) => sum + spans, 0)
export const bytesIn = (exports: readonly Export[]): number => exports.reduce((sum, { body }) => sum + body.length, 0)

export async function until(what: string, isDone: () => Promise<boolean>, pauseMs = 50): Promise<void> {
  const giveUpAt = performance.now() + PATIENCE_MS
  while (!(await isDone())) {
    if (performance.now() > giveUpAt) throw new Error(`Gave up waiting for ${what}.`)
    await sleep(pauseMs)
  }
}

export function send(url: string, { body }: Export): Promise<void> {
  const isAccepted = async () => {
    const headers = { 'content-type': 'application/x-protobuf' }
    const response = await fetch(`${url}/v1/traces`, { method: 'POST', headers, body })
    const answer = await response.text()
    if (response.ok || RETRY_STATUSES.includes(response.status)) return response.ok
    throw new Error(`${url} answered ${response.status}: ${answer}`)
  }
  return until('an export to be accepted', isAccepted, RETRY_MS)
}

/** As fast as the receiver takes them. */
export async function flood(url: string, exports: readonly Export[]): Promise<void> {
  const queue = exports.values()
  const sender = async () => {
    for (const each of queue) await send(url, each)
  }
  await Promise.all(Array.from({ length: SENDERS }, sender))
}

/** On a schedule that does not wait for answers, so that a slow receiver gets no less. */
export async function pace(url: string, exports: readonly Export[], spansPerSecond: number): Promise<void> {
  const sent: Promise<void>[] = []
  let dueAt = performance.now()
  for (const each of exports) {
    await sleep(Math.max(0, dueAt - performance.now()))
    sent.push(send(url, each))
    dueAt += (1000 * each.spans) / spansPerSecond
  }
  await Promise.all(sent)
}
