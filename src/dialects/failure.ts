import { STATUS_ERROR } from '../otlp/types.ts'
import { parseField } from '../support/json/scan.ts'
import { asName } from '../support/json/values.ts'
import { plainText } from './messages/parts.ts'
import type { Failure } from './operation.ts'
import type { SpanView } from './span-view.ts'

const STATUS_OK = 1
const EXCEPTION_EVENTS = new Set(['exception', 'gen_ai.client.operation.exception'])

/** Tools often fail with no status set, so an exception counts too, unless the span says that it recovered. */
export function readFailure(span: SpanView): Failure | undefined {
  const { statusCode, statusMessage } = span.span
  const exception = span.events.findLast((event) => EXCEPTION_EVENTS.has(event.name))?.fields
  const type = span.name('error.type')
  const hasFailed = statusCode === STATUS_ERROR || type !== undefined || (exception && statusCode !== STATUS_OK)
  if (!hasFailed) return undefined
  return {
    type: type ?? asName(exception?.['exception.type']),
    message: statusMessage || (asName(exception?.['exception.message']) ?? span.name('error.message')),
  }
}

/** Exceptions by which a framework stops a run until a person or another process has answered. */
const PAUSES = 'GraphInterrupt|NodeInterrupt|ApprovalRequired|CallDeferred|InterruptException|WaitingForEvent'
/** And one by which LangGraph hands control to another graph. */
const JUMPS = 'ParentCommand'
const raised = (names: string) => {
  const type = new RegExp(`(?:^|\\.)(?:${names})$`)
  // Some senders record no type, and the name then begins the message or its stack.
  const line = new RegExp(`^(?:${names})(?:[:(]|$)`, 'm')
  return (error: Failure | undefined): boolean => type.test(error?.type ?? '') || line.test(error?.message ?? '')
}

/** The call was put off. If it goes ahead it has a span of its own. */
export const isPause = raised(PAUSES)
export const isControlFlow = raised(`${PAUSES}|${JUMPS}`)

export function failureIf(hasFailed: boolean, message?: string): Failure | undefined {
  return hasFailed ? { message } : undefined
}

/** An MCP server reports a tool's failure inside the result. */
export function failureInResult(result: string | undefined): Failure | undefined {
  const hasFailed =
    result !== undefined && /"is_?[eE]rror": ?true/.test(result) && parseField(result, 'isError', 'is_error') === true
  return hasFailed ? { type: 'tool_error', message: plainText(parseField(result, 'content')) } : undefined
}
