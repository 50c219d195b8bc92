/**
 * How other commands use the engine of a running `serve`: HTTP over a Unix socket. A request is a line of JSON, and
 * for an insert the rows after it. A response is the result's lines, then a last line that starts with `END`.
 */
import { messageOf, RetryableError } from '../../support/errors.ts'
import { type InsertTarget, QueryError, type ReadOnlyQuery } from '../engine/engine.ts'

export const SOCKET_NAME = 'serve.sock'
export const END = '!'

export type Call =
  | { readonly method: 'query' | 'command'; readonly sql: string }
  | { readonly method: 'insert'; readonly target: InsertTarget }
  | { readonly method: 'queryReadOnly'; readonly query: ReadOnlyQuery }

interface Failure {
  readonly message: string
  readonly type?: string
  readonly reason?: RetryableError['reason']
}

export function failureLine(error: unknown): string {
  const { type, reason } = error as Partial<Failure>
  return END + JSON.stringify({ message: messageOf(error), type, reason })
}

export function failureOf(line: string): Error {
  const { message, type, reason = 'unavailable' } = JSON.parse(line.slice(END.length)) as Failure
  return type ? new QueryError(message, type) : new RetryableError(message, reason)
}
