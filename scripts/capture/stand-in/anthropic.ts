import { nextTurn, type Reply } from './script.ts'

export function message(body: string): Reply {
  const { id, calls, text, usage } = nextTurn(body, body.split('"tool_result"').length - 1)
  const json = {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model: 'claude-sonnet-4-5-20250929',
    content: text ? [{ type: 'text', text }] : calls.map((call) => ({ type: 'tool_use', ...call })),
    stop_reason: text ? 'end_turn' : 'tool_use',
    usage: {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: 0,
      output_tokens: usage.output,
    },
  }
  return { json }
}
