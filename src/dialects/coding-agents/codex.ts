import { serviceOf } from '../../otlp/types.ts'
import { asCount, asName, asNumber, asText, type JsonObject } from '../../support/json/values.ts'
import type { Dialect } from '../dialect.ts'
import { answerOf, errorOf, type LoggedCall, type LoggingAgent, refusalBy, STAND_IN_SCOPE } from './logged-call.ts'

/** The lines before a command's output that differ each time it is run. */
const VOLATILE_HEADER = /^(?:Chunk ID: \w+\n)?(?:Wall time: [\d.]+ seconds\n)?/

const OWN_TOOLS = 'functions'

export const codexLogs: LoggingAgent = {
  dialect: 'codex',
  conversationKey: 'conversation.id',
  callsIn(event, readFields) {
    if (event === 'codex.tool_result') {
      const fields = readFields()
      const output = asText(fields.output)?.replace(VOLATILE_HEADER, '')
      const call = { ...toolOf(fields), arguments: asText(fields.arguments) }
      const durationMs = asNumber(fields.duration_ms)
      const isOutputCut = String(fields.output_truncated) === 'true' || undefined
      return [{ kind: 'tool', ...call, output, isOutputCut, durationMs, error: errorOf(fields.success, output) }]
    }
    if (event === 'codex.tool_decision') {
      const fields = readFields()
      const isRefused = fields.decision === 'denied' || fields.decision === 'abort'
      return isRefused ? [{ kind: 'tool', ...toolOf(fields), ...refusalBy(fields.source) }] : []
    }
    if (event === 'codex.agent_response') {
      const fields = readFields()
      return answerOf(fields.response, { name: asName(fields.model) })
    }
    const fields = event === 'codex.sse_event' ? readFields() : {}
    if (fields['event.kind'] !== 'response.completed' || fields.input_token_count === undefined) return []
    const usage = {
      inputTokens: asCount(fields.input_token_count),
      outputTokens: asCount(fields.output_token_count),
      cacheReadTokens: asCount(fields.cached_token_count),
      cacheWriteTokens: asCount(fields.cache_write_token_count),
      reasoningTokens: asCount(fields.reasoning_token_count),
    }
    return [{ kind: 'model', name: asName(fields.model), usage }]
  },
}

/** Two servers can each have a tool of one name. */
function toolOf(fields: JsonObject): Pick<LoggedCall, 'name' | 'id'> {
  const [namespace, name] = [asName(fields.tool_namespace) ?? OWN_TOOLS, asName(fields.tool_name)]
  const isWhole = name === undefined || namespace === OWN_TOOLS || name.startsWith(namespace)
  return { name: isWhole ? name : `${namespace}.${name}`, id: asName(fields.call_id) }
}

/** Its spans follow its own code, and some repeat the usage that is in the logs. */
export const codex: Dialect = {
  name: 'codex',
  matches: ({ span: { resource, scope } }) =>
    !scope.name.startsWith(STAND_IN_SCOPE) &&
    resource.attributes.get('telemetry.sdk.language') === 'rust' &&
    /^codex[_-]/.test(serviceOf(resource)),
  read: () => ({ kind: 'other', usage: null }),
}
