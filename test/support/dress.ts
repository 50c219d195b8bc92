// The same run as other frameworks would record it. Each dress takes one run's spans, in the GenAI conventions.
import { Random } from '../fuzz/random.ts'

const INPUT = 'gen_ai.input.messages'
const CALL_ID = 'gen_ai.tool.call.id'
const RESULT = 'gen_ai.tool.call.result'
const NS_PER_MS = 1_000_000n
const BLOCKS_NS = 2000n * NS_PER_MS

const operationOf = (span) => span.attributes.get('gen_ai.operation.name')
const asText = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''))
const userTurn = (content) => ({ role: 'user', parts: [{ type: 'text', content }] })
const isResult = ({ type }) => type === 'tool_call_response'
const withAttribute = (span, key, value) => ({ ...span, attributes: new Map(span.attributes).set(key, value) })

function withInputs(spans, change) {
  return spans.map((span) =>
    span.attributes.has(INPUT)
      ? withAttribute(span, INPUT, JSON.stringify(change(JSON.parse(span.attributes.get(INPUT)))))
      : span,
  )
}

function withResults(spans, resultOf) {
  const change = (part) => (isResult(part) ? { ...part, response: resultOf(part) } : part)
  return withInputs(spans, (messages) => messages.map((message) => ({ ...message, parts: message.parts.map(change) })))
}

const failedIn = (spans) =>
  new Set(spans.filter(({ statusCode }) => statusCode === 2).map((span) => span.attributes.get(CALL_ID)))

/** Stretches time between all the moments at which a span starts or ends, so that order and nesting stay. */
function withRealisticTimes(spans, random) {
  const calls = spans.filter((span) => operationOf(span) !== 'invoke_agent')
  const moments = [...new Set(spans.flatMap(({ startNs, endNs }) => [startNs, endNs]))].sort((a, b) => Number(a - b))
  const between = (least, most) => BigInt(Math.round(least * (most / least) ** (random.below(1000) / 1000))) * NS_PER_MS
  const moved = new Map([[moments[0], moments[0]]])
  for (const [index, moment] of moments.slice(1).entries()) {
    const before = moments[index]
    const running = calls.find(({ startNs, endNs }) => startNs <= before && endNs >= moment)
    // A pause that the run really made is kept, with the framework's own time on top.
    let length = moment - before + between(20, 1500)
    // So is a tool that blocks.
    if (running && running.endNs - running.startNs < BLOCKS_NS)
      length = operationOf(running) === 'chat' ? between(500, 20_000) : between(20, 4000)
    moved.set(moment, moved.get(before) + length)
  }
  return spans.map((span) => ({ ...span, startNs: moved.get(span.startNs), endNs: moved.get(span.endNs) }))
}

/** Only those whose results some model call was sent: nothing else could tell of the rest. */
function withoutToolSpans(spans) {
  const sent = spans.map((span) => span.attributes.get(INPUT) ?? '').join()
  const isSent = (span) => sent.includes(span.attributes.get(CALL_ID) ?? span.spanId)
  const lastCall = spans.findLast((span) => operationOf(span) === 'chat')
  const holdsState = (span) => span.attributes.has('spanwatch.state')
  const kept = spans.filter(
    (span) =>
      operationOf(span) !== 'execute_tool' || !isSent(span) || span.startNs > lastCall.startNs || holdsState(span),
  )
  const failed = failedIn(spans)
  // A framework tells the model that a call failed.
  return withResults(kept, ({ id, response }) =>
    failed.has(id) && typeof response === 'string' && response[0] !== '{' ? `Error: ${response}` : response,
  )
}

const RESULT_TURNS = [
  (result) => result,
  (result) => `Observation: ${result}`,
  (result, name) => `Result of ${name}:\n${result}`,
  (result) => `<tool_response>\n${result}\n</tool_response>`,
  (result, _, id) => `Werkzeug ${id} lieferte: ${result}`,
]

function withResultsAsUserTurns(spans, random) {
  const write = random.pick(RESULT_TURNS)
  return withInputs(spans, (messages) => {
    const names = new Map(
      messages.flatMap(({ parts }) => parts.map(({ id, name }) => [id, name])).filter(([, name]) => name),
    )
    return messages.flatMap((message) =>
      message.parts.some(isResult)
        ? message.parts.map(({ id, response, content }) =>
            userTurn(write(asText(response ?? content), names.get(id), id)),
          )
        : message,
    )
  })
}

const NUDGES = ['Keep going.', 'Stay on the task.', 'Mind the output format.', 'Do not stop early.', 'Check your work.']
const NOTES = [
  (turn) => `<system-reminder>You have used ${turn * 731} tokens. ${NUDGES[turn % 5]}</system-reminder>`,
  (turn) => `Step ${turn} of 100. ${NUDGES[turn % 5]}`,
  (turn) => `Noch ${100 - turn} Schritte. Aktuelle Uhrzeit: 10:${10 + (turn % 50)}.`,
]

function withHarnessNotes(spans, random) {
  const write = random.pick(NOTES)
  return withInputs(spans, (messages) =>
    messages.flatMap((message, index) =>
      message.role === 'tool' && messages[index + 1]?.role !== 'tool' ? [message, userTurn(write(index))] : message,
    ),
  )
}

function withMcpEnvelopes(spans) {
  const wrap = (result, isError) => JSON.stringify({ content: [{ type: 'text', text: asText(result) }], isError })
  const failed = failedIn(spans)
  return withResults(spans, ({ id, response }) => wrap(response, failed.has(id))).map((span) =>
    span.attributes.has(RESULT)
      ? withAttribute(span, RESULT, wrap(span.attributes.get(RESULT), span.statusCode === 2))
      : span,
  )
}

const DRESSES = {
  'realistic gaps and latencies': [withRealisticTimes],
  'no tool spans': [withoutToolSpans],
  'results as user turns': [withResultsAsUserTurns],
  'harness notes between turns': [withHarnessNotes],
  "results in MCP's envelope": [withMcpEnvelopes],
  'all at once': [withRealisticTimes, withMcpEnvelopes, withHarnessNotes, withResultsAsUserTurns, withoutToolSpans],
}

export const DRESS_NAMES = Object.keys(DRESSES)

export function dressed(name, runs, seed = 1) {
  const random = new Random(seed)
  return runs.map((spans) => DRESSES[name].reduce((result, dress) => dress(result, random), spans))
}
