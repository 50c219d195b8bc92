import type { ServerResponse } from 'node:http'
import type { Severity } from '../../detectors/incident.ts'
import { type Dimensions, hasDimensions } from '../../findings/dimensions.ts'
import { type Finding, isAtLeast, isNews } from '../../findings/finding.ts'
import type { Output, Publication } from '../../outputs/output.ts'
import { HttpError } from '../http.ts'

export interface FeedFilter {
  readonly severity: Severity
  readonly service?: string
  readonly agent?: string
  readonly trace_id?: string
  readonly conversation_id?: string
  readonly dimensions?: Dimensions
}

const MAX_LISTENERS = 256
/** A listener that is this far behind is cut off, and so learns that it missed something. */
const MAX_UNSENT_BYTES = 512 * 1024
/** Under the minute after which proxies tend to close a quiet connection. */
const HEARTBEAT_MS = 15_000

function passes(finding: Finding, filter: FeedFilter): boolean {
  const allows = (wanted: string | undefined, ...values: (string | null)[]) =>
    wanted === undefined || values.includes(wanted)
  return (
    isAtLeast(finding.severity, filter.severity) &&
    hasDimensions(finding.dimensions, filter.dimensions) &&
    allows(filter.service, finding.service) &&
    allows(filter.agent, finding.agent) &&
    allows(filter.conversation_id, finding.conversation_id) &&
    allows(filter.trace_id, finding.trace_id, finding.onset_trace_id, finding.last_trace_id)
  )
}

/** Sends each incident to listeners as a server-sent event: when it is found, gets worse or is withdrawn. */
export class FindingFeed implements Output {
  private readonly listeners = new Map<ServerResponse, FeedFilter>()

  add(response: ServerResponse, filter: FeedFilter): void {
    if (this.listeners.size >= MAX_LISTENERS)
      throw new HttpError(429, `${MAX_LISTENERS} streams are open. Share one, or ask for verdicts.`)
    response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'x-accel-buffering': 'no' })
    response.write(': listening\n\n')
    const heartbeat = setInterval(() => this.send(response, ':\n\n'), HEARTBEAT_MS).unref()
    this.listeners.set(response, filter)
    response.once('close', () => {
      clearInterval(heartbeat)
      this.listeners.delete(response)
    })
  }

  onPublished({ changes }: Publication): void {
    if (this.listeners.size === 0) return
    const events = changes.filter(isNews).map(({ finding, change }) => ({
      finding,
      text: `event: ${change === 'retracted' ? 'retracted' : 'finding'}\ndata: ${JSON.stringify(finding)}\n\n`,
    }))
    for (const [response, filter] of this.listeners) {
      const chosen = events.filter(({ finding }) => passes(finding, filter))
      if (chosen.length > 0) this.send(response, chosen.map(({ text }) => text).join(''))
    }
  }

  close(): void {
    for (const response of this.listeners.keys()) response.end()
    this.listeners.clear()
  }

  /** The backlog is measured before a write, so that one large publication does not cut off a quick listener. */
  private send(response: ServerResponse, text: string): void {
    if (response.writableLength > MAX_UNSENT_BYTES) response.destroy()
    else if (!response.writableEnded) response.write(text)
  }
}
