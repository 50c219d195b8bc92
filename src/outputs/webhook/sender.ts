import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { type Endpoint, toEndpoint } from '../../otlp/send/endpoint.ts'
import { retryDelayOf } from '../../otlp/send/http.ts'
import { SendError } from '../../otlp/send/transport.ts'
import { codeOf } from '../../support/errors.ts'
import type { WebhookEvent } from './event.ts'
import type { WebhookSettings } from './settings.ts'
import { standardHeaders } from './signature.ts'
import { toSlackMessage } from './slack.ts'

const SLACK_HOSTS = ['hooks.slack.com', 'hooks.slack-gov.com']
/** Besides 500 and up. */
const RETRYABLE_STATUSES = new Set([408, 425, 429])

/** Posts events to one URL. Any part of a URL can be its secret, so no error quotes it, or what the server said. */
export class WebhookSender {
  private readonly url: URL
  private readonly endpoint: Endpoint
  private readonly isSlack: boolean

  /** Throws `UserError` for wrong settings. */
  constructor(
    private readonly settings: WebhookSettings,
    readonly label: string,
  ) {
    this.endpoint = toEndpoint({ ...settings, protocol: 'http/json', compression: 'none' }, label)
    this.url = new URL(settings.url)
    this.isSlack = settings.format === 'auto' ? SLACK_HOSTS.includes(this.url.hostname) : settings.format === 'slack'
  }

  /** One attempt. Rejects with `SendError`. */
  async send(event: WebhookEvent, stopping: AbortSignal): Promise<void> {
    const body = JSON.stringify(this.isSlack ? toSlackMessage(event) : event)
    const response = await this.post(event.id, body, stopping).catch((error) => {
      throw new SendError(`no answer (${codeOf(error) ?? 'the connection failed'})`, 'no_answer')
    })
    const { statusCode: status = 0, headers } = response
    // The status says it all, and a body need never end.
    response.destroy()
    if (status >= 200 && status < 300) return
    if (status >= 500 || RETRYABLE_STATUSES.has(status))
      throw new SendError(`HTTP ${status}`, 'busy', retryDelayOf(headers['retry-after']))
    throw new SendError(`HTTP ${status}${status < 400 ? ', and redirects are not followed' : ''}`, 'refused')
  }

  private post(id: string, body: string, stopping: AbortSignal): Promise<IncomingMessage> {
    const { tls, timeoutMs } = this.endpoint
    const headers = {
      'user-agent': 'spanwatch',
      ...this.endpoint.headers,
      ...standardHeaders(id, body, Date.now(), this.settings.secret),
      'idempotency-key': id,
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(body),
    }
    return new Promise((resolve, reject) => {
      const options = { ...tls, method: 'POST', headers, agent: false, signal: stopping }
      const request = (tls ? https : http).request(this.url, options, resolve)
      const timeOut = () => request.destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }))
      const timer = setTimeout(timeOut, timeoutMs)
      request.on('close', () => clearTimeout(timer))
      request.on('error', reject).end(body)
    })
  }
}
