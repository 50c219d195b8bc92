import { type Dialect, kindTable, mergeReadings } from '../dialect.ts'
import { readChainRun } from './langgraph.ts'
import { readCall } from './wrapped-call.ts'

const PROPERTY = 'traceloop.association.properties.'
const SCOPE = /^(?:@traceloop\/|traceloop\.|opentelemetry\.instrumentation\.(?:openai\.v\d|anthropic$|langchain$))/

const kindOf = kindTable({ model: ['chat', 'completion'], embedding: ['embedding'], tool: ['tool'], agent: ['agent'] })

/** Its messages and usage are the conventions', in their current or their indexed form. */
export const openLlmetry: Dialect = {
  name: 'openllmetry',
  matches: (span) =>
    span.has('traceloop.span.kind', 'llm.request.type', 'llm.usage.total_tokens') || SCOPE.test(span.span.scope.name),
  read(span, soFar) {
    const word = span.name('llm.request.type', 'traceloop.span.kind')
    const named = word === undefined ? soFar.kind : (kindOf(word) ?? 'other')
    const name = span.name('traceloop.entity.name')
    const chain = readChainRun({
      name: name ?? '',
      isChain: word === 'task' || word === 'workflow',
      metadata: (key) => span.value(PROPERTY + key),
      output: () => span.value('traceloop.entity.output'),
    })
    // Newer versions put an agent's span around a graph's, which would make two agents of one.
    const isInsideAgent = chain.kind === 'agent' && span.has('gen_ai.agent.id')
    const kind = isInsideAgent ? 'other' : (chain.kind ?? named)
    return mergeReadings(
      chain,
      kind === 'model' ? {} : readCall(span, kind, 'traceloop.entity.input', 'traceloop.entity.output'),
      {
        kind,
        toolName: name,
        agentName: kind === 'agent' ? name : undefined,
        conversationId: soFar.conversationId ?? span.name(`${PROPERTY}conversation_id`, `${PROPERTY}chat_id`),
      },
    )
  },
}
