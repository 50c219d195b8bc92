import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { MessageReader } from './message-reader.ts'

const read = (value: unknown, reader = new MessageReader(1e7)) =>
  reader.read(value, 'user').messages.map(({ message }) => message)
const plain = (value: unknown) => read(value).map(({ role, parts }) => ({ role, parts }))
const said = (role: string, content: string) => ({ role, parts: [{ type: 'text', content }] })
const userText = (text: string) => [{ role: 'user', parts: [{ type: 'text', text }] }]

const histories = fc.array(
  fc.record({
    role: fc.constantFrom('user', 'assistant'),
    text: fc.string({ unit: fc.constantFrom(...'a"\\{}[],: \né😀'), minLength: 1 }),
  }),
  { minLength: 1, maxLength: 6 },
)

describe('one exchange, as each API spells it', () => {
  const input = { city: 'Oslo' }
  const json = JSON.stringify(input)
  test.each(
    Object.entries({
      conventions: [
        { role: 'assistant', parts: [{ type: 'tool_call', id: 'c', name: 'weather', arguments: input }] },
        { role: 'tool', parts: [{ type: 'tool_call_response', id: 'c', response: 'rain' }] },
      ],
      'OpenAI chat': {
        model: 'm',
        messages: [
          {
            role: 'assistant',
            content: null,
            tool_calls: [{ id: 'c', function: { name: 'weather', arguments: json } }],
          },
          { role: 'tool', tool_call_id: 'c', content: 'rain' },
        ],
      },
      'OpenAI responses': [
        { type: 'function_call', id: 'item', call_id: 'c', name: 'weather', arguments: json },
        { type: 'function_call_output', call_id: 'c', output: 'rain' },
      ],
      Anthropic: [
        { role: 'assistant', content: [{ type: 'tool_use', id: 'c', name: 'weather', input }] },
        {
          role: 'user',
          content: [{ type: 'tool_result', tool_use_id: 'c', content: [{ type: 'text', text: 'rain' }] }],
        },
      ],
      Gemini: {
        contents: [
          { role: 'model', parts: [{ functionCall: { id: 'c', name: 'weather', args: input } }] },
          { role: 'user', parts: [{ functionResponse: { id: 'c', response: 'rain' } }] },
        ],
      },
      Bedrock: [
        { role: 'assistant', content: [{ toolUse: { toolUseId: 'c', name: 'weather', input } }] },
        { role: 'user', content: [{ toolResult: { toolUseId: 'c', content: [{ text: 'rain' }] } }] },
      ],
      'AI SDK': [
        { role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'c', toolName: 'weather', input }] },
        { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c', output: { type: 'text', value: 'rain' } }] },
      ],
      LangChain: {
        messages: [
          [
            {
              lc: 1,
              id: ['langchain', 'AIMessage'],
              kwargs: { tool_calls: [{ id: 'c', name: 'weather', args: input }] },
            },
            { type: 'tool', data: { tool_call_id: 'c', content: 'rain' } },
          ],
        ],
      },
    }),
  )('%s', (_name, messages) => {
    expect(plain(JSON.stringify(messages, null, 1))).toEqual([
      { role: 'assistant', parts: [{ type: 'tool_call', id: 'c', name: 'weather', arguments: json }] },
      { role: 'tool', parts: [{ type: 'tool_result', id: 'c', result: 'rain' }] },
    ])
  })
})

test.each([
  'Hello',
  '[] and then some',
  '["a"] is a list',
  '[1] A footnote',
  '[[a link]]',
  '{"city": "Oslo"}',
  '{ oops',
])('text that is no list of messages stays whole: %s', (text) => expect(plain(text)).toEqual(userText(text)))

test('a request whose input is plain text gives that text', () => {
  expect(plain({ model: 'm', input: 'Hello' })).toEqual(userText('Hello'))
})

test('long ids in arguments stay apart', () => {
  const call = (id: string) =>
    `[{"role":"assistant","parts":[{"type":"tool_call","name":"like","arguments":{"post":${id}}}]}]`
  expect(read(call('1800000000000000001'))[0].hash).not.toBe(read(call('1800000000000000002'))[0].hash)
})

test('media is kept as a digest that tells one from another', () => {
  const bytes = (seed: string) => seed.repeat(5000)
  const shown = (seed: string) =>
    read([{ role: 'user', parts: [{ type: 'blob', modality: 'audio', content: bytes(seed) }] }])[0]
  expect(shown('A').parts).toEqual([{ type: 'media', modality: 'audio', digest: expect.stringMatching(/^\w{32}$/) }])
  expect(shown('A').hash).not.toBe(shown('B').hash)
  const screenshot = (seed: string) =>
    read([{ role: 'tool', content: [{ type: 'image', data: bytes(seed) }] }])[0].parts[0]
  expect(screenshot('A').result).toMatch(/^\[image \w{32}\]$/)
  expect(screenshot('A')).not.toEqual(screenshot('B'))
})

test('a history that is sent again gives the same objects', () => {
  const reader = new MessageReader(1e7)
  const history = [said('user', 'one'), said('assistant', 'two')]
  const first = read(JSON.stringify(history), reader)
  read(JSON.stringify([history[0], said('assistant', 'another run')]), reader)
  const second = read(JSON.stringify([...history, said('user', 'three')]), reader)
  expect(second).toHaveLength(3)
  for (const [index, message] of first.entries()) expect(second[index]).toBe(message)
})

test('what was read before never changes a reading, whatever the size of the cache', () => {
  const property = fc.property(fc.array(histories), fc.constantFrom(1, 2000, 1e6), (runs, bytes) => {
    const reader = new MessageReader(bytes)
    for (const run of runs) {
      for (let length = 1; length <= run.length; length++) {
        const sent = run.slice(0, length)
        const messages = read(JSON.stringify(sent.map(({ role, text }) => said(role, text))), reader)
        expect(messages.map(({ role, parts }) => ({ role, text: parts[0].text }))).toEqual(sent)
      }
    }
  })
  fc.assert(property, { seed: 1 })
})

test('a list that is cut anywhere keeps its whole messages and the start of the last', () => {
  const property = fc.property(histories, (run) => {
    const json = JSON.stringify(run.map(({ role, text }) => said(role, text)))
    for (let length = 2; length < json.length; length++) {
      const { messages, isCut } = new MessageReader(1e7).read(json.slice(0, length), 'user')
      const texts = messages.map(({ message }) => message.parts[0].text)
      expect(isCut).toBe(true)
      expect(texts.slice(0, -1)).toEqual(
        run
          .slice(0, texts.length)
          .slice(0, -1)
          .map(({ text }) => text),
      )
      if (texts.length > 0) expect(run[texts.length - 1].text.startsWith(texts.at(-1))).toBe(true)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 10 })
})

test('arguments that were cut are unknown', () => {
  const [message] = read(
    '[{"role":"assistant","parts":[{"type":"tool_call","name":"write","arguments":{"path":"a","text":"Dear',
  )
  expect(message.parts).toEqual([{ type: 'tool_call', name: 'write' }])
})
