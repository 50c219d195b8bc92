import { createHmac } from 'node:crypto'
import { SECRET_PREFIX } from './settings.ts'

/** The headers of the Standard Webhooks specification. Without a secret there is no signature. */
export function standardHeaders(id: string, body: string, nowMs: number, secret?: string): Record<string, string> {
  const timestamp = String(Math.floor(nowMs / 1000))
  const headers = { 'webhook-id': id, 'webhook-timestamp': timestamp }
  if (secret === undefined) return headers
  const key = secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64') : secret
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')
  return { ...headers, 'webhook-signature': `v1,${signature}` }
}
