import { nextTurn, type Reply } from './script.ts'

const MODEL = 'gpt-4o-2024-08-06'
const CREATED = 1_800_000_000

export function chatCompletion(body: string): Reply {
  const request: { messages: { role: string; content?: unknown }[]; stream?: boolean } = JSON.parse(body)
  // smolagents shows a result as a turn of the user's.
  const results = request.messages.filter(
    ({ role, content }) => role === 'tool' || (role === 'user' && JSON.stringify(content).includes('Observation:')),
  )
  const { id, calls, text, usage } = nextTurn(body, results.length)
  const toolCalls = calls.map(({ id, name, input }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }))
  const message = { role: 'assistant', content: text ?? null, tool_calls: text ? undefined : toolCalls }
  const head = { id: `chatcmpl-${id}`, created: CREATED, model: MODEL }
  const finish_reason = text ? 'stop' : 'tool_calls'
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  }
  if (!request.stream) {
    return {
      json: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage: counts },
    }
  }
  const chunk = { ...head, object: 'chat.completion.chunk' }
  return {
    events: [
      { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }] },
      { ...chunk, choices: [], usage: counts },
      '[DONE]',
    ],
  }
}

export function response(body: string): Reply {
  const request: { input: string | { type?: string }[]; stream?: boolean } = JSON.parse(body)
  const results = Array.isArray(request.input)
    ? request.input.filter(({ type }) => type === 'function_call_output')
    : []
  const { id, calls, text, usage } = nextTurn(body, results.length)
  const answer = {
    type: 'message',
    id: `msg_${id}`,
    role: 'assistant',
    content: [{ type: 'output_text', text, annotations: [] }],
  }
  const items = text
    ? [answer]
    : calls.map(({ id, name, input }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      }))
  const json = {
    id: `resp_${id}`,
    object: 'response',
    created_at: CREATED,
    model: MODEL,
    status: 'completed',
    output: items.map((item) => ({ ...item, status: 'completed' })),
    parallel_tool_calls: true,
    tool_choice: 'auto',
    tools: [],
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: 0 },
      output_tokens_details: { reasoning_tokens: usage.reasoning },
    },
  }
  if (!request.stream) return { json }
  return {
    events: [
      { type: 'response.created', response: { id: json.id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: json },
    ],
  }
}
