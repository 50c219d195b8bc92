import {
  asArray,
  asCount,
  asName,
  asNumber,
  asObject,
  asText,
  type JsonObject,
  unwrapJson,
} from '../../support/json/values.ts'
import type { Dialect } from '../dialect.ts'
import { readPart } from '../messages/parts.ts'
import { withReasoningAdded } from '../usage.ts'
import { errorOf, type LoggedCall, type LoggingAgent } from './logged-call.ts'

/**
 * Each of its spans is a trace of its own, and by default has no usage, so its calls are read from the logs.
 * A tool's result is only in the request that takes it to the model.
 */
export const geminiCliLogs: LoggingAgent = {
  dialect: 'gemini-cli',
  provider: 'gcp.gemini',
  conversationKey: 'session.id',
  promptKey: 'prompt_id',
  callsIn(event, readFields) {
    if (!event.startsWith('gemini_cli.')) return []
    const fields = readFields()
    const durationMs = asNumber(fields.duration_ms)
    switch (event) {
      case 'gemini_cli.api_response':
        return [{ kind: 'model', name: asName(fields.model), durationMs, ...readResponse(fields) }]
      case 'gemini_cli.api_error':
        return [{ kind: 'model', name: asName(fields.model), durationMs, error: errorOf(false, fields.error) }]
      case 'gemini_cli.api_request':
        return asName(fields.role)?.startsWith('utility') ? [] : answeredCalls(unwrapJson(fields.request_text))
      case 'gemini_cli.tool_call': {
        // The switch that logs the arguments also logs the request, which tells of this call with its result.
        if (fields.function_args !== undefined) return []
        const error = errorOf(fields.success, fields.error)
        return [{ kind: 'tool', name: asName(fields.function_name), durationMs, error }]
      }
      default:
        return []
    }
  },
}

export const geminiCli: Dialect = {
  name: 'gemini-cli',
  matches: (span) =>
    span.span.scope.name === 'gemini-cli' || span.attributes.get('gen_ai.operation.name') === 'llm_call',
  read(span) {
    // Without its logs, a model call's span is all that there is, and its messages tell of the tool calls.
    const standsAlone = span.has('gen_ai.usage.input_tokens') && span.event('gemini_cli.api_request') === undefined
    const isModelCall = span.span.attributes.get('gen_ai.operation.name') === 'llm_call'
    return isModelCall && standsAlone ? { kind: 'model', provider: 'gcp.gemini' } : { kind: 'other', usage: null }
  },
}

function readResponse(fields: JsonObject): Pick<LoggedCall, 'usage' | 'output'> {
  const response = unwrapJson(fields.response_text)
  const chunks = Array.isArray(response) ? response : [response]
  const parts = chunks.flatMap((chunk) => partsOf(asObject(asArray(asObject(chunk).candidates)[0]).content))
  return {
    output: parts.length > 0 ? asText([{ role: 'assistant', parts: joinStreamedText(parts) }]) : undefined,
    usage: withReasoningAdded({
      inputTokens: asCount(fields.input_token_count),
      outputTokens: asCount(fields.output_token_count),
      cacheReadTokens: asCount(fields.cached_content_token_count),
      reasoningTokens: asCount(fields.thoughts_token_count),
    }),
  }
}

function partsOf(content: unknown): JsonObject[] {
  return asArray(asObject(content).parts).map(asObject)
}

/** A stream cuts the text anywhere, even inside a word. */
function joinStreamedText(parts: readonly JsonObject[]): JsonObject[] {
  const joined: JsonObject[] = []
  for (const part of parts) {
    const last = joined.at(-1)
    if (typeof part.text === 'string' && typeof last?.text === 'string' && part.thought === last.thought) {
      joined[joined.length - 1] = { ...last, text: last.text + part.text }
    } else joined.push(part)
  }
  return joined
}

/** The calls whose results end a request. */
function answeredCalls(contents: unknown): LoggedCall[] {
  const [asked = [], answered = []] = asArray(contents).slice(-2).map(partsOf)
  const calls = asked.flatMap(readPart).filter((part) => part.type === 'tool_call')
  return answered.flatMap(({ functionResponse }) => {
    const { id, name, response } = asObject(functionResponse)
    if (name === undefined) return []
    const at = calls.findIndex((call) => call.name === name && call.id === asName(id))
    const [call] = at < 0 ? [] : calls.splice(at, 1)
    const { output, error } = asObject(response)
    const result = asText(output ?? response)
    return {
      kind: 'tool',
      id: asName(id),
      name: asName(name),
      arguments: call?.arguments,
      output: result,
      error: asText(error),
    }
  })
}
