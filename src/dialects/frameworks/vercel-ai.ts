import { parseField } from '../../support/json/scan.ts'
import { asArray, asName, asText, unwrapJson } from '../../support/json/values.ts'
import { type Dialect, type Kind, mergeReadings, type Reading } from '../dialect.ts'
import type { SpanView } from '../span-view.ts'
import { inclusiveUsage } from '../usage.ts'
import { readToolOutput } from './wrapped-call.ts'

/** Up to version 6 its spans have attributes of their own. From 7 they follow the conventions. */
export const vercelAi: Dialect = {
  name: 'vercel-ai',
  matches: (span) => span.has('ai.operationId') || span.span.scope.name === 'gen_ai',
  read(span, soFar) {
    const operation = span.name('ai.operationId')
    const named = operation === undefined ? soFar.kind : kindOf(operation)
    const kind = named === 'agent' && leavesToolsToCaller(span) ? 'other' : named
    const content = readContent(span, kind)
    if (operation === undefined) return { kind, result: content.result }
    return mergeReadings(content, {
      kind,
      agentName: span.name('ai.telemetry.functionId'),
      conversationId: span.name('ai.telemetry.metadata.sessionId'),
      // Such as `openai.chat`: the provider, then its API.
      provider: span.name('ai.model.provider')?.split('.')[0],
      model: span.name('ai.response.model', 'ai.model.id'),
      usage: inclusiveUsage(
        {
          inputTokens: span.count('ai.usage.inputTokens', 'ai.usage.promptTokens', 'ai.usage.tokens'),
          outputTokens: span.count('ai.usage.outputTokens', 'ai.usage.completionTokens'),
          cacheReadTokens: span.count('ai.usage.inputTokenDetails.cacheReadTokens', 'ai.usage.cachedInputTokens'),
          cacheWriteTokens: span.count('ai.usage.inputTokenDetails.cacheWriteTokens'),
          reasoningTokens: span.count('ai.usage.outputTokenDetails.reasoningTokens', 'ai.usage.reasoningTokens'),
        },
        span.count('ai.usage.totalTokens'),
      ),
    })
  },
}

function kindOf(operation: string): Kind {
  if (operation === 'ai.toolCall') return 'tool'
  if (operation.endsWith('.doEmbed')) return 'embedding'
  if (/\.do(?:Generate|Stream)$/.test(operation)) return 'model'
  return /^ai\.(?:generate|stream)Text$/.test(operation) ? 'agent' : 'other'
}

/** An application that runs the tools itself calls the SDK once a step, and those steps are one history. */
function leavesToolsToCaller(span: SpanView): boolean {
  const reason = span.name('ai.response.finishReason') ?? asArray(span.json('gen_ai.response.finish_reasons'))[0]
  return span.span.parentSpanId !== '' && /^tool.call/.test(asName(reason) ?? '')
}

function readContent(span: SpanView, kind: Kind | undefined): Reading {
  if (kind === 'tool') {
    return {
      toolName: span.name('ai.toolCall.name'),
      callId: span.name('ai.toolCall.id'),
      arguments: span.content('ai.toolCall.args'),
      result: readToolOutput(span.content('ai.toolCall.result', 'gen_ai.tool.call.result')).result,
    }
  }
  if (kind !== 'model' && kind !== 'agent') return {}
  const prompt = span.content('ai.prompt')
  const tools = span.value('ai.prompt.tools')
  return {
    instructions: asName(parseField(prompt, 'system', 'instructions')),
    input: span.toMessages(span.value('ai.prompt.messages') ?? parseField(prompt, 'prompt', 'messages'), 'user'),
    ...span.toAnswer(answerOf(span)),
    toolDefinitions: asText(Array.isArray(tools) ? tools.map(unwrapJson) : tools),
    responseId: span.name('ai.response.id'),
    finishReason: span.name('ai.response.finishReason', 'ai.finishReason'),
    maxOutputTokens: span.count('ai.settings.maxOutputTokens', 'ai.settings.maxTokens'),
  }
}

function answerOf(span: SpanView): unknown {
  const content = span.content('ai.response.text', 'ai.response.object', 'ai.result.text', 'ai.result.object')
  const calls = span.json('ai.response.toolCalls', 'ai.result.toolCalls')
  const reasoning = span.content('ai.response.reasoning')
  return (content ?? calls ?? reasoning) === undefined
    ? undefined
    : [{ role: 'assistant', reasoning, content, tool_calls: calls }]
}
