import type { LogRecord } from '../../otlp/types.ts'
import type { JsonObject } from '../../support/json/values.ts'
import type { Usage } from '../operation.ts'
import { isPlaceholder } from '../placeholders.ts'

/** The scope of a stand-in span, before its sender's dialect. */
export const STAND_IN_SCOPE = 'spanwatch.logs.'

/** A model or tool call of which a log record is the only trace. */
export interface LoggedCall {
  /** `answer` is what a model call said, where that is logged apart from the call. */
  readonly kind: 'model' | 'tool' | 'answer'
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
  readonly isOutputCut?: boolean
  readonly resultBytes?: number
  readonly isRefused?: boolean
  readonly contextWindow?: number
}

/** A sender that tells of its calls in log records. */
export interface LoggingAgent {
  readonly dialect: string
  readonly provider?: string
  /** The attribute that names its conversation. */
  readonly conversationKey: string
  /** The attribute that names the user's prompt, whose calls make a trace. Without it a conversation is one trace. */
  readonly promptKey?: string
  /** The attribute that names a sub-agent. */
  readonly subAgentKey?: string
  /** It may send spans for the same calls. A record that is in a trace then joins that trace. */
  readonly sendsSpans?: boolean
  /** None for a record that is not its own. `fields` are the record's attributes. */
  callsIn(event: string, fields: () => JsonObject, record: LogRecord): LoggedCall[]
}

/** Undefined for a call that succeeded. These senders write `success` as a boolean or as text. */
export function errorOf(success: unknown, message: unknown): string | undefined {
  if (String(success) !== 'false') return undefined
  return typeof message === 'string' ? message : ''
}

/** None where the text was withheld. */
export function answerOf(text: unknown, call: Pick<LoggedCall, 'id' | 'name'>): LoggedCall[] {
  if (typeof text !== 'string' || isPlaceholder(text)) return []
  return [
    {
      kind: 'answer',
      ...call,
      output: JSON.stringify([{ role: 'assistant', parts: [{ type: 'text', content: text }] }]),
    },
  ]
}

/** `source` is the person, setting or hook that refused it. */
export function refusalBy(source: unknown): { isRefused: true; error: string } {
  return { isRefused: true, error: typeof source === 'string' ? `Refused (${source})` : 'Refused' }
}
