import { messageOf, RetryableError, UserError } from '../../support/errors.ts'
import { QueryError } from './engine.ts'

const OVERLOADED = new Set([
  'MEMORY_LIMIT_EXCEEDED',
  'TOO_MANY_PARTS',
  'TOO_MANY_SIMULTANEOUS_QUERIES',
  'CANNOT_ALLOCATE_MEMORY',
  'CANNOT_SCHEDULE_TASK',
  'SERVER_OVERLOADED',
  'QUOTA_EXCEEDED',
])
/** Disks, files, the network, Keeper and replicas. */
const UNAVAILABLE =
  /SPACE|FILE_DESCRIPTOR|CANNOT_(?:OPEN|CLOSE|FSYNC|CREATE|STAT)|ERRNO|STD_EXCEPTION|NETWORK|SOCKET|CONNECTION|TIMEOUT|KEEPER|REPLICA|TABLE_IS_READ_ONLY|UNKNOWN_STATUS|ABORTED|CANCELLED|UNFINISHED|ATTEMPT_TO_READ_AFTER_EOF/
/** ClickHouse quotes the row that it could not parse, and that row is the user's content. */
const QUOTED_INPUT = /(?:\s(?:before|near):|:? \(while reading| \(at row)[\s\S]*/

/** ClickHouse's name for the error. Undefined when the error did not come from ClickHouse. */
function typeOf(error: unknown): string | undefined {
  const { type } = error as { type?: unknown }
  if (typeof type === 'string') return type
  const text = messageOf(error)
  return /Code: \d+\./.test(text) ? ([...text.matchAll(/\(([A-Z][A-Z_\d]{5,})\)/g)].at(-1)?.[1] ?? 'ERRNO') : undefined
}

function causeOf(error: unknown): string {
  // A refused connection to a name with two addresses is an AggregateError with no message.
  const text = messageOf(error) || String((error as { code?: unknown }).code)
  return text.replace(/^Code: \d+\. DB::\w*Exception: /, '').trim()
}

/** The error to throw in its place. The original is left out, since it may hold the request and its credentials. */
export function translateError(error: unknown, location: string, secrets: readonly string[] = []): Error {
  if (error instanceof RetryableError || error instanceof QueryError) return error
  const type = typeOf(error)
  const cause = secrets.reduce((text, secret) => (secret ? text.replaceAll(secret, '***') : text), causeOf(error))
  if (type !== undefined && OVERLOADED.has(type)) {
    return new RetryableError(`ClickHouse at ${location} is overloaded: ${cause}`, 'overloaded')
  }
  if (type === undefined || UNAVAILABLE.test(type)) {
    return new RetryableError(`ClickHouse at ${location} is unavailable: ${cause}`, 'unavailable')
  }
  return new QueryError(cause, type)
}

/** For a write that failed. A revoked grant or a missing table can be mended, so only a fault of the rows is permanent. */
export function writeError(error: unknown, location: string): Error {
  if (error instanceof RetryableError) return error
  const message = `ClickHouse at ${location} refused a write: ${messageOf(error).replace(QUOTED_INPUT, '')}`
  const isOfRows = error instanceof QueryError && !error.retryable
  return isOfRows ? new QueryError(message, error.type) : new RetryableError(message, 'unavailable')
}

/** The message for a user whom ClickHouse has denied something, if that is what the error says. */
export function lackOfRights(error: unknown, location: string): UserError | undefined {
  if (!(error instanceof QueryError) || !/^(?:READONLY|ACCESS_DENIED)$/.test(error.type)) return undefined
  return new UserError(`The ClickHouse user at ${location} lacks a right that this command needs: ${error.message}`)
}
