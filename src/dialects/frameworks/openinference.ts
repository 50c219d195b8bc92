import { parseField } from '../../support/json/scan.ts'
import { asCount, asName, asObject, asText, unwrapJson } from '../../support/json/values.ts'
import { type Dialect, isReview, type Kind, kindTable, mergeReadings, type Reading } from '../dialect.ts'
import { readDocuments } from '../documents.ts'
import { callsTools } from '../message-text.ts'
import type { Usage } from '../operation.ts'
import { toJsonText } from '../printed-value.ts'
import type { SpanView } from '../span-view.ts'
import { inclusiveUsage, readUsageObject, withThinkingInTotal } from '../usage.ts'
import { readChainRun } from './langgraph.ts'
import { readCall } from './wrapped-call.ts'

const kindOf = kindTable({
  model: ['llm'],
  tool: ['tool'],
  agent: ['agent'],
  retrieval: ['retriever'],
  embedding: ['embedding'],
})

/** The runs of LlamaIndex's and DSPy's agents, which it calls chains. What it records of them is their inner state. */
const AGENT_CHAIN = /^(?:\w*Agent(?:Workflow)?\.run|(?:ReAct\w*|CodeAct)\.a?forward)$/
const PREPARING_METHOD = /\._?(?:prepare|validate|build|format)/

export const openInference: Dialect = {
  name: 'openinference',
  matches: (span) =>
    span.has('openinference.span.kind', 'llm.model_name', 'llm.token_count.prompt') ||
    span.isFrom('openinference.') ||
    span.isFrom('@arizeai/openinference'),
  read(span, soFar) {
    if (span.name('openinference.span.kind') === 'CHAIN' && AGENT_CHAIN.test(span.span.name)) return { kind: 'agent' }
    const named = readKind(span) ?? soFar.kind ?? 'other'
    const metadata = asObject(span.json('metadata'))
    const chain = readChainRun({
      name: span.span.name,
      isChain: named === 'agent' || named === 'other',
      metadata: (key) => metadata[key],
      output: () => span.value('output.value'),
    })
    const kind = chain.kind ?? named
    const model = span.name('llm.response.model_name', 'llm.model_name', 'embedding.model_name')
    const content = readContent(span, kind)
    return mergeReadings(chain, content, {
      kind,
      isReview: isReview(span.name('openinference.span.kind')),
      conversationId: soFar.conversationId,
      agentName: span.name('agent.name'),
      provider: span.name('llm.provider', 'llm.system'),
      model,
      costUsd: span.number('llm.cost.total'),
      usage: withDetailsOf(content.usage ?? undefined, readUsage(span, model) ?? soFar.usage ?? undefined),
    })
  },
}

function readKind(span: SpanView): Kind | undefined {
  const word = span.name('openinference.span.kind')
  // Only a model call has enough attributes to lose its kind to the SDK's limit.
  if (word === undefined) return span.has('llm.model_name') || span.list('llm.input_messages') ? 'model' : undefined
  if (word === 'LLM' && onlyPreparesCall(span)) return 'other'
  // A retriever's public method has a span too, around this one, and that span lists the documents.
  if (word === 'RETRIEVER' && /\._\w+$/.test(span.span.name) && !span.list('retrieval.documents')) return 'other'
  // Its LangChain instrumentation calls anything with "agent" in its name an agent, parsers included.
  const isMisnamed = word === 'AGENT' && span.span.scope.name.endsWith('langchain') && span.span.parentSpanId !== ''
  return isMisnamed ? 'other' : (kindOf(word) ?? 'other')
}

/** Any method of a model's class can be called a model call. One that only builds a request has no sign of an answer. */
function onlyPreparesCall(span: SpanView): boolean {
  if (span.has('llm.token_count.prompt', 'llm.finish_reason') || span.list('llm.output_messages')) return false
  const output = asText(span.value('output.value'))
  const givesRequest =
    parseField(output, 'messages') !== undefined && parseField(output, 'tools', 'model') !== undefined
  return givesRequest || PREPARING_METHOD.test(span.span.name)
}

function readUsage(span: SpanView, model: string | undefined): Usage | undefined {
  const total = span.count('llm.token_count.total')
  const counts = {
    inputTokens: span.count('llm.token_count.prompt'),
    outputTokens: span.count('llm.token_count.completion'),
    cacheReadTokens: span.count('llm.token_count.prompt_details.cache_read'),
    cacheWriteTokens: span.count('llm.token_count.prompt_details.cache_write'),
    reasoningTokens: span.count('llm.token_count.completion_details.reasoning'),
  }
  return withThinkingInTotal(inclusiveUsage(counts, total), total, model)
}

/** What is billed apart has no attribute, and shows only in the provider's own response. */
function withDetailsOf(response: Usage | undefined, usage: Usage | undefined): Usage | undefined {
  if (!usage || !response) return usage ?? response
  return { ...usage, hourCacheWriteTokens: response.hourCacheWriteTokens, webSearches: response.webSearches }
}

/** CrewAI records an agent's settings as its input, and its task beside its answer. */
function readCrewTask(span: SpanView): Reading {
  const output = span.content('output.value')
  return {
    agentName: span.name('graph.node.id'),
    input: span.toMessages(parseField(output, 'description'), 'user'),
    output: span.toMessages(parseField(output, 'raw'), 'assistant'),
  }
}

function readContent(span: SpanView, kind: Kind): Reading {
  if (kind === 'agent' && span.has('task_key')) return readCrewTask(span)
  if (kind === 'model') return readModelCall(span)
  return mergeReadings(readCall(span, kind, 'input.value', 'output.value'), {
    toolName: span.name('tool.name'),
    callId: span.name('tool.id', 'tool_call.id'),
    documents: kind === 'retrieval' ? readDocuments(span.list('retrieval.documents')) : undefined,
  })
}

function readModelCall(span: SpanView): Reading {
  const parameters = asObject(span.json('llm.invocation_parameters'))
  const input = span.flatMessages('llm.input_messages') ?? textsOf(span, 'llm.prompts', 'prompt')
  const output = span.flatMessages('llm.output_messages') ?? textsOf(span, 'llm.choices', 'completion')?.slice(0, 1)
  const choices = (asCount(parameters.n) ?? 1) > 1 ? output?.slice(0, 1) : output
  const flat = { input: span.toMessages(input, 'user'), ...span.toAnswer(choices) }
  // The raw request is one attribute, so it is whole where the limit has taken some of the messages.
  const isWhole = span.span.droppedAttributesCount === 0 && !omitsCalls(span, flat)
  const raw = isWhole && input && output ? {} : readCall(span, 'model', 'input.value', 'output.value')
  const response = toJsonText(span.value('output.value'))
  const tools = span.list('llm.tools')?.map((item) => unwrapJson(asObject(asObject(item).tool).json_schema))
  return mergeReadings(...(isWhole ? [raw, flat] : [flat, raw]), {
    responseId: asName(parseField(response, 'id') ?? asObject(parseField(response, 'llm_output')).id),
    toolDefinitions: asText(tools),
    usage: readUsageObject(parseField(response, 'usage')),
    serviceTier: asName(parseField(response, 'service_tier') ?? parameters.service_tier),
    contextWindow: asCount(parameters.num_ctx ?? asObject(parameters.options).num_ctx),
    finishReason: span.name('llm.finish_reason'),
    maxOutputTokens: asCount(parameters.max_completion_tokens ?? parameters.max_tokens ?? parameters.max_output_tokens),
  })
}

/** For LangChain JS it lists a message's calls only where the provider gave them in OpenAI's form. */
function omitsCalls(span: SpanView, { input, output }: Reading): boolean {
  if (!span.isFrom('@arizeai/openinference-instrumentation-langchain')) return false
  const hasCalls = (key: string): boolean => asText(span.value(key))?.includes('"tool_calls":[{') ?? false
  return (!callsTools(output) && hasCalls('output.value')) || (!callsTools(input) && hasCalls('input.value'))
}

/** The prompts or choices of a completion, such as `llm.prompts.0.prompt.text`, as messages. */
function textsOf(span: SpanView, prefix: string, field: string): unknown[] | undefined {
  return span.list(prefix)?.map((item) => ({ content: asObject(asObject(item)[field]).text }))
}
