import type { AttributeValue, Resource, Scope, Span } from '../../src/otlp/types.ts'
import { digest } from '../../src/support/hash.ts'

const TURNS = 20
const RUNS_AT_ONCE = 200
const VOCABULARY_SIZE = 20_000
/** About what a span takes in OTLP besides its messages. */
const SPAN_OVERHEAD_BYTES = 650
const LETTERS = 'eeeeeettttaaaaooooiiinnnssshhhrrrddllcumwfgypbvk'

const resource: Resource = {
  attributes: new Map([
    ['service.name', 'support-bot'],
    ['telemetry.sdk.language', 'python'],
    ['telemetry.sdk.name', 'opentelemetry'],
  ]),
  droppedAttributesCount: 0,
  entityRefs: [],
  schemaUrl: '',
}
const scope: Scope = { name: 'bench', version: '1', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }

let state = 1
function random(): number {
  state = (state * 48_271) % 2_147_483_647
  return state / 2_147_483_647
}
const below = (limit: number) => Math.floor(random() * limit)

const vocabulary = Array.from({ length: VOCABULARY_SIZE }, (_, rank) =>
  Array.from({ length: 2 + below(2 + Math.log2(rank + 1) / 2) }, () => LETTERS[below(LETTERS.length)]).join(''),
)

/** Fresh words with Zipf's frequencies. Having no grammar, they compress a little worse than prose. */
function prose(bytes: number): string {
  const words: string[] = []
  for (let length = 0; length < bytes; ) {
    const word = vocabulary[Math.floor(VOCABULARY_SIZE ** random()) - 1] ?? ''
    words.push(word)
    length += word.length + 1
  }
  return words.join(' ')
}

const message = (role: string, content: string) => JSON.stringify({ role, parts: [{ type: 'text', content }] })

function* run(turnBytes: number): Generator<Span> {
  const traceId = digest(String(random()))
  const rootId = digest(traceId).slice(0, 16)
  let clock = BigInt(Date.now()) * 1_000_000n
  const span = (name: string, attributes: Record<string, AttributeValue>): Span => {
    const startNs = clock + BigInt(below(1e6))
    clock = startNs + BigInt(below(2e9))
    const ids = { traceId, spanId: digest(traceId + clock).slice(0, 16), parentSpanId: rootId }
    const none = { droppedAttributesCount: 0, events: [], droppedEventsCount: 0, links: [], droppedLinksCount: 0 }
    const plain = { traceState: '', flags: 256, kind: 3, statusCode: 0, statusMessage: '' }
    return {
      resource,
      scope,
      ...ids,
      ...none,
      ...plain,
      name,
      startNs,
      endNs: clock,
      attributes: new Map(Object.entries(attributes)),
    }
  }
  const history = [message('user', prose(turnBytes))]
  for (let turn = 0; turn < TURNS; turn++) {
    const answer = message('assistant', prose(turnBytes / 5))
    yield span('chat gpt-4o', {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.usage.input_tokens': BigInt(Math.round((turn * turnBytes) / 4) + below(50)),
      'gen_ai.usage.output_tokens': BigInt(below(400)),
      'gen_ai.input.messages': `[${history.join(',')}]`,
      'gen_ai.output.messages': `[${answer}]`,
    })
    const result = prose((turnBytes * 4) / 5)
    yield span('execute_tool search', {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'search',
      'gen_ai.tool.call.arguments': JSON.stringify({ query: prose(20) }),
      'gen_ai.tool.call.result': result,
    })
    history.push(answer, message('tool', result))
  }
}

/** Endless spans of about `spanBytes` on average, from many runs at once. Each model call re-sends its run's history. */
export function* agentTraffic(spanBytes: number): Generator<Span, never> {
  const turnBytes = Math.max(20, ((spanBytes - SPAN_OVERHEAD_BYTES) * 4) / (TURNS + 3))
  const runs: Generator<Span>[] = []
  for (let count = 0; ; count++) {
    // Runs start one by one, so that they are at every stage from early on.
    const slot = below(Math.min(RUNS_AT_ONCE, 1 + count / TURNS / 4))
    const next = runs[slot]?.next()
    if (next && !next.done) yield next.value
    else runs[slot] = run(turnBytes)
  }
}
