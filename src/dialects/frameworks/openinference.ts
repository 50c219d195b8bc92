import { parseField } from '../../support/json/scan.ts'
import { asCount, asName, asObject, asText, unwrapJson } from '../../support/json/values.ts'
import { type Dialect, type Kind, kindTable, mergeReadings, type Reading } from '../dialect.ts'
import { readDocuments } from '../documents.ts'
import type { SpanView } from '../span-view.ts'
import { inclusiveUsage } from '../usage.ts'
import { readChainRun } from './langgraph.ts'
import { readCall } from './wrapped-call.ts'

const kindOf = kindTable({
  model: ['llm'],
  tool: ['tool'],
  agent: ['agent'],
  retrieval: ['retriever'],
  embedding: ['embedding'],
})

export const openInference: Dialect = {
  name: 'openinference',
  matches: (span) =>
    span.has('openinference.span.kind', 'llm.model_name', 'llm.token_count.prompt') ||
    span.isFrom('openinference.') ||
    span.isFrom('@arizeai/openinference'),
  read(span, soFar) {
    const named = readKind(span) ?? soFar.kind ?? 'other'
    const metadata = asObject(span.json('metadata'))
    const chain = readChainRun({
      name: span.span.name,
      isChain: named === 'agent' || named === 'other',
      metadata: (key) => metadata[key],
      output: () => span.value('output.value'),
    })
    const kind = chain.kind ?? named
    return mergeReadings(chain, readContent(span, kind), {
      kind,
      conversationId: soFar.conversationId,
      agentName: span.name('agent.name'),
      provider: span.name('llm.provider', 'llm.system'),
      model: span.name('llm.model_name', 'embedding.model_name'),
      costUsd: span.number('llm.cost.total'),
      usage: inclusiveUsage(
        {
          inputTokens: span.count('llm.token_count.prompt'),
          outputTokens: span.count('llm.token_count.completion'),
          cacheReadTokens: span.count('llm.token_count.prompt_details.cache_read'),
          cacheWriteTokens: span.count('llm.token_count.prompt_details.cache_write'),
          reasoningTokens: span.count('llm.token_count.completion_details.reasoning'),
        },
        span.count('llm.token_count.total'),
      ),
    })
  },
}

function readKind(span: SpanView): Kind | undefined {
  const word = span.name('openinference.span.kind')
  // Only a model call has enough attributes to lose its kind to the SDK's limit.
  if (word === undefined) return span.has('llm.model_name') || span.list('llm.input_messages') ? 'model' : undefined
  // Its LangChain instrumentation calls anything with "agent" in its name an agent, parsers included.
  const isMisnamed = word === 'AGENT' && span.span.scope.name.endsWith('langchain') && span.span.parentSpanId !== ''
  return isMisnamed ? 'other' : (kindOf(word) ?? 'other')
}

function readContent(span: SpanView, kind: Kind): Reading {
  if (kind === 'model') return readModelCall(span)
  return mergeReadings(readCall(span, kind, 'input.value', 'output.value'), {
    toolName: span.name('tool.name'),
    callId: span.name('tool.id', 'tool_call.id'),
    documents: kind === 'retrieval' ? readDocuments(span.list('retrieval.documents')) : undefined,
  })
}

function readModelCall(span: SpanView): Reading {
  const parameters = asObject(span.json('llm.invocation_parameters'))
  const input = span.flatMessages('llm.input_messages')
  const output = span.flatMessages('llm.output_messages')
  // The raw request is one attribute, so it is whole where the limit has taken some of the messages.
  const isWhole = span.span.droppedAttributesCount === 0
  const raw = isWhole && input && output ? {} : readCall(span, 'model', 'input.value', 'output.value')
  const choices = (asCount(parameters.n) ?? 1) > 1 ? output?.slice(0, 1) : output
  const flat = { input: span.toMessages(input, 'user'), ...span.toAnswer(choices) }
  const response = asText(span.value('output.value'))
  const tools = span.list('llm.tools')?.map((item) => unwrapJson(asObject(asObject(item).tool).json_schema))
  return mergeReadings(...(isWhole ? [raw, flat] : [flat, raw]), {
    responseId: asName(parseField(response, 'id') ?? asObject(parseField(response, 'llm_output')).id),
    toolDefinitions: asText(tools),
    finishReason: span.name('llm.finish_reason'),
    maxOutputTokens: asCount(parameters.max_completion_tokens ?? parameters.max_tokens ?? parameters.max_output_tokens),
  })
}
