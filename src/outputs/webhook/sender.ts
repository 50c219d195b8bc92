import { toEndpoint } from '../../otlp/send/endpoint.ts'
import { HttpClient, type HttpResponse, isTimeout, retryDelayOf } from '../../otlp/send/http-client.ts'
import { SendError } from '../../otlp/send/transport.ts'
import { codeOf } from '../../support/errors.ts'
import type { WebhookEvent } from './event.ts'
import { isSlack, type WebhookSettings } from './settings.ts'
import { standardHeaders } from './signature.ts'
import { toSlackMessage } from './slack.ts'

/** With 500 and up, those that speak of the server's state, and not of the event. */
const RETRYABLE_STATUSES = new Set([408, 425, 429])
const GONE = 410

/** Posts events to one URL. Any part of a URL can be its secret, so no error quotes it, or what the server said. */
export class WebhookSender {
  private readonly url: URL
  private readonly client: HttpClient

  /** Throws `UserError` for wrong settings. */
  constructor(
    private readonly settings: WebhookSettings,
    readonly label: string,
  ) {
    this.client = new HttpClient(toEndpoint({ ...settings, protocol: 'http/json', compression: 'none' }, label))
    this.url = new URL(settings.url)
  }

  /** One attempt. Rejects with `SendError`, whose fault is `no_route` if it wants no more events. */
  async send(event: WebhookEvent): Promise<void> {
    const body = JSON.stringify(isSlack(this.settings) ? toSlackMessage(event) : event)
    const response = await this.post(event.id, body).catch((error) => {
      const cause = isTimeout(error) ? 'ETIMEDOUT' : (codeOf(error) ?? 'the connection failed')
      throw new SendError(`no answer (${cause})`, 'no_answer')
    })
    const status = response.statusCode
    // The status says it all, and a body need never end.
    response.body.on('error', () => {}).destroy()
    if (status >= 200 && status < 300) return
    if (status === GONE)
      throw new SendError('HTTP 410, so nothing more is sent until spanwatch starts again', 'no_route')
    if (status >= 500 || RETRYABLE_STATUSES.has(status))
      throw new SendError(`HTTP ${status}`, 'busy', retryDelayOf(response))
    throw new SendError(`HTTP ${status}${status < 400 ? ', and redirects are not followed' : ''}`, 'refused')
  }

  close(): void {
    this.client.close()
  }

  private post(id: string, body: string): Promise<HttpResponse> {
    const headers = {
      ...standardHeaders(id, body, Date.now(), this.settings.secret),
      'idempotency-key': id,
      'content-type': 'application/json',
    }
    return this.client.post(this.url.pathname + this.url.search, headers, body)
  }
}
