/** Conditions on log records that belong to a trace or conversation by their attributes, whatever their trace id. */
import { AGENTS } from '../dialects/coding-agents/from-logs.ts'
import { isUnique } from '../engine/conversations.ts'
import { amongTexts, digestSql, quote } from './sql.ts'

const CONVERSATION_KEYS = [...new Set(['gen_ai.conversation.id', ...AGENTS.map((agent) => agent.conversationKey)])]

/** The attribute of the record or else of its resource, or empty. */
function field(key: string): string {
  const valueIn = (set: string): string => `${set}_values[indexOf(${set}_keys, ${quote(key)})]`
  return `if(has(attribute_keys, ${quote(key)}), ${valueIn('attribute')}, ${valueIn('resource')})`
}

/** An id that is too long to collide names its conversation under any key, as Codex's `thread_id` does. */
export function logsOfConversation(conversationId: string): string {
  const is = (text: string): string => amongTexts(text, [conversationId]).join()
  if (isUnique(conversationId))
    return `arrayExists(text -> ${is('text')}, arrayConcat(attribute_values, resource_values))`
  return `(${CONVERSATION_KEYS.map((key) => is(field(key))).join(' OR ')})`
}

/** Those whose stand-in spans are in one of these traces, or would be. It works out the trace id as `spansFromLogs` does. */
export function logsBehindTraces(traceIds: string): string {
  const seeds = AGENTS.map(({ dialect, conversationKey, promptKey }) => {
    const conversation = `if(${field(conversationKey)} = '', log_id, ${field(conversationKey)})`
    return `concat(${quote(dialect)}, '\\n', ${conversation}, '\\n', ${promptKey ? field(promptKey) : "''"})`
  })
  return `arrayExists(seed -> ${digestSql('seed')} IN ${traceIds}, [log_id, ${seeds.join(', ')}])`
}
