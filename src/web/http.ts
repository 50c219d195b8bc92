import type { IncomingMessage, ServerResponse } from 'node:http'
import type { z } from 'zod'
import { parseJson } from '../support/json/values.ts'

/** A refusal. Its message goes to the client, and names the cause and the fix. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message)
  }
}

export interface Call {
  /** The decoded `{id}` of the route's path; empty if it has none. */
  readonly id: string
  readonly query: Readonly<Record<string, string>>
  readonly request: IncomingMessage
  readonly response: ServerResponse
}

export interface Route {
  readonly method: 'GET' | 'PUT' | 'POST'
  readonly path: string
  /** Gives the JSON to answer with, or nothing if it has answered by itself. */
  handle(call: Call): Promise<unknown> | unknown
}

const MAX_BODY_BYTES = 64 * 1024

export function sendText(response: ServerResponse, status: number, text: string, type = 'text/plain'): void {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(text)
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  sendText(response, status, `${JSON.stringify(value)}\n`, 'application/json')
}

export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input)
  if (result.success) return result.data
  const faults = result.error.issues.map(
    ({ path, message }) => (path.length > 0 ? `${path.join('.')}: ` : '') + message,
  )
  throw new HttpError(400, faults.join('; '))
}

export async function readJson(request: IncomingMessage, maxBytes = MAX_BODY_BYTES): Promise<unknown> {
  if (!/^application\/json\s*(?:;|$)/i.test(request.headers['content-type'] ?? ''))
    throw new HttpError(415, 'Send JSON, with Content-Type: application/json.')
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length
    if (bytes > maxBytes)
      throw new HttpError(413, `The body is larger than ${maxBytes} bytes.`, { connection: 'close' })
    chunks.push(chunk)
  }
  const value = parseJson(Buffer.concat(chunks).toString())
  if (value === undefined) throw new HttpError(400, 'The body is not valid JSON.')
  return value
}
