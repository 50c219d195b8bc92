import type { LogRecord } from '../../otlp/types.ts'
import type { JsonObject } from '../../support/json/values.ts'
import type { Usage } from '../operation.ts'

/** The scope of a stand-in span, before its sender's dialect. */
export const STAND_IN_SCOPE = 'spanwatch.logs.'

/** A model or tool call of which a log record is the only trace. */
export interface LoggedCall {
  readonly kind: 'model' | 'tool'
  /** The model or the tool. */
  readonly name?: string
  readonly durationMs?: number
  readonly error?: string
  readonly id?: string
  readonly usage?: Usage
  readonly costUsd?: number
  readonly arguments?: string
  /** A tool's result, or a model's answer as messages in JSON. */
  readonly output?: string
}

/** A sender that tells of its calls in log records. */
export interface LoggingAgent {
  readonly dialect: string
  readonly provider?: string
  /** The attribute that names its conversation. */
  readonly conversationKey: string
  /** The attribute that names the user's prompt, whose calls make a trace. Without it a conversation is one trace. */
  readonly promptKey?: string
  /** None for a record that is not its own. `fields` are the record's attributes. */
  callsIn(event: string, fields: () => JsonObject, record: LogRecord): LoggedCall[]
}

/** Undefined for a call that succeeded. These senders write `success` as a boolean or as text. */
export function errorOf(success: unknown, message: unknown): string | undefined {
  if (String(success) !== 'false') return undefined
  return typeof message === 'string' ? message : ''
}
