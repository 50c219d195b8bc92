import type { Operation, ToolOperation } from '../../dialects/operation.ts'
import type { Span } from '../../otlp/types.ts'

/** A call that an application is about to run, with what it knows of where. */
export interface Question {
  readonly tool: string
  /** JSON, or plain text. */
  readonly arguments: string
  /** The id that the model gave the call. */
  readonly callId?: string
  /** More than one where the application cannot tell which run is asking. */
  readonly traceIds: readonly string[]
  /** The open spans that it runs under, nearest first, up to its agent's. */
  readonly above?: readonly string[]
  readonly agentSpanId?: string
  /** Rules out the model calls of other runs. */
  isOwn?(spanId: string): boolean
  /** By the clock of the spans. It tells whether the agent has paused. */
  readonly timeNs?: bigint
}

/** Redacts and maps a span, as is done to those that are received. */
export type ReadSpan = (span: Span) => Operation

const NO_SPAN_ID = '0'.repeat(16)

/** The call as its own span would tell of it, so that it compares with those in the history. */
export function operationOf(question: Question, read: ReadSpan, result?: string): ToolOperation {
  const attributes = new Map([
    ['gen_ai.operation.name', 'execute_tool'],
    ['gen_ai.tool.name', question.tool],
    ['gen_ai.tool.call.arguments', question.arguments],
  ])
  if (result !== undefined) attributes.set('gen_ai.tool.call.result', result)
  const operation = read({
    resource: { attributes: new Map(), droppedAttributesCount: 0, entityRefs: [], schemaUrl: '' },
    scope: { name: '', version: '', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' },
    traceId: '',
    spanId: NO_SPAN_ID,
    parentSpanId: '',
    traceState: '',
    flags: 0,
    name: `execute_tool ${question.tool}`,
    kind: 0,
    startNs: 0n,
    endNs: 0n,
    attributes,
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 0,
    statusMessage: '',
  })
  return { ...operation, kind: 'tool', toolName: question.tool, callId: question.callId }
}
