import { expect, it } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { repeated } from '../../../test/support/loops.ts'
import { Script } from '../../../test/support/script.ts'

const working = (options?) => new Script(options).user('Please see to it.').call('read_file', { path: 'a' }, 'b')
const cut = (limit) => ({
  attributes: { 'gen_ai.response.finish_reasons': ['length'], 'gen_ai.request.max_tokens': limit },
})
const answering = (content) => ({
  agentAttributes: {
    'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts: [{ type: 'text', content }] }]),
  },
})
const reading = (options) => repeated(4, (s, i) => s.call('read_file', { path: i }, `This is file ${i}.`), options)
const analyze = (script) =>
  analyzeSpans(Array.isArray(script) ? script : script.end(), { only: ['completion'], models: noModels })

it.each([
  ['empty', 'no text', () => working().say('')],
  ['empty', 'reasoning alone', () => working().say(undefined, { reasoning: 'Hm.' })],
  ['truncated', 'at the limit', () => working().say('The file says that', cut(256))],
  ...['Now I will fix it:', 'Ahora lo corrijo:', '现在我来修改：'].map((text) => [
    'unkept_promise',
    text,
    () => working().say(text),
  ]),
  ...['Stopped at the step limit.', 'Schrittlimit erreicht, Agent beendet.'].map((text) => [
    'gave_up',
    text,
    () => reading(answering(text)),
  ]),
  ['crashed', 'a model call fails', () => working().say(undefined, { error: '529 Overloaded' })],
  [
    'crashed',
    "before a person's next turn",
    () => working({ conversation: 'c' }).say(undefined, { error: '500' }).nextTrace().user('Hello?').say('Yes.'),
  ],
])('%s: %s', async (kind, _, run) => {
  expect((await analyze(run())).alarms).toMatchObject([{ kind }])
})

it.each([
  ['an answer', () => working().say('It says b.')],
  ['silence after the reply was sent', () => working().call('send_message', { text: 'It says b.' }, 'ok').say('')],
  ['a label cut at one token', () => working().say('yes', cut(1))],
  ['an answer that is continued', () => working().say('The file says that', cut(256)).say('b is all.')],
  [
    'an answer that the next trace continues',
    () => working({ conversation: 'c' }).say('The file says that', cut(256)).nextTrace().say('b is all.'),
  ],
  ...['Which one? Give its number:', '¿Cuál? Indique el número:', '哪一个？请输入编号：'].map((text) => [
    text,
    () => working().say(text),
  ]),
  ["a tool's result given as the answer", () => reading(answering('This is file 3.'))],
  ['a failure that is retried', () => working().say(undefined, { error: '529' }).say('It says b.')],
  ['a cancellation', () => working().say(undefined, { error: 'AbortError: This operation was aborted' })],
  ['a wait for approval', () => working().calls([{ name: 'delete_file', args: {}, ran: false }])],
  ['content that was not captured', () => working({ content: false }).say('It says b.')],
])('%s is no fault', async (_, run) => {
  expect((await analyze(run())).findings).toEqual([])
})

it('a turn that has not ended is not checked', async () => {
  const { findings, trace } = await analyze(working().say('').spans)
  expect([findings, trace.checks.completion]).toEqual([[], 'no_data'])
})
