import { describe, expect, it } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { repeated } from '../../../test/support/loops.ts'
import { Script } from '../../../test/support/script.ts'

const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required })
const offering = (tools) => ({ attributes: { 'gen_ai.tool.definitions': JSON.stringify(tools) } })
const offered = offering([
  {
    type: 'function',
    function: { name: 'save_note', parameters: object({ title: { type: 'string' }, body: { type: 'string' } }) },
  },
  { name: 'get_stock', input_schema: object({ item: { type: 'integer' } }) },
])
const failing = (error) => ({ ...offered, error })
const task = (options?) => new Script(options).user('Please see to it.')
const refund = (s, id) => s.call('refund_order', { order: 'B-9', amount: 12 }, { refund_id: id, status: 'done' })
const shell = (s, command, error?) => s.call('shell', { command }, error ? undefined : '', { error })
const XML_CALL = '<tool_call>{"name": "get_stock", "arguments": {"item": 4}}</tool_call>'
const REBUKE = 'Give exactly one block of code in each reply, and try again.'

async function found(script, settings?) {
  const { findings } = await analyzeSpans(script.end(), { only: ['tool_use'], models: noModels, settings })
  return findings.map(({ severity, kind }) => `${severity} ${kind}`)
}

const CASES = {
  'warning unknown_tool': {
    'that ends the run': () => task().call('get_price', {}, undefined, failing('KeyError: get_price')),
    'known from the error alone': () => task().call('get_price', {}, 'Error: unknown tool get_price').say('I cannot.'),
    'that keeps coming back': () =>
      repeated(3, (s, i) => s.call('get_price', { i }, 'Error: no such tool: get_price')).call(
        'get_stock',
        { item: 1 },
        '4',
      ),
  },
  'info unknown_tool': {
    'mended at once': () =>
      task().call('get_price', {}, 'Error: unknown tool get_price').call('get_stock', { item: 1 }, '4'),
    'mended in the next turn': () =>
      task({ conversation: 'c' })
        .call('get_price', {}, 'Error: unknown tool get_price')
        .nextTrace()
        .user('Again.')
        .call('get_stock', { item: 1 }, '4'),
  },
  'warning bad_arguments': {
    'a write that goes ahead without its content': () =>
      task().call('save_note', { title: 'Plan' }, 'Saved.', offered).call('get_stock', { item: 1 }, '4'),
    'a wrong type, never mended': () =>
      task().call('get_stock', { item: 'pears' }, undefined, failing('Es ging nicht.')).say('Leider nicht.'),
    'turned away three times': () =>
      repeated(3, (s, i) => s.call('get_stock', { item: i }, undefined, { error: "'shop' is a required property" })),
    'cut off at the token limit': () =>
      task().call('save_note', '{"title": "Plan", "body": "First we', undefined, {
        error: 'Unterminated string',
        attributes: { 'gen_ai.response.finish_reasons': ['length'] },
      }),
  },
  'info bad_arguments': {
    'mended at once': () =>
      task().call('get_stock', {}, undefined, failing('no')).call('get_stock', { item: 4 }, '7', offered),
    "the user's own invalid value": () =>
      task()
        .call('set_email', { email: 'a@' }, undefined, { error: 'The email is invalid.' })
        .say('Is that address right?'),
  },
  'warning not_executed': {
    ...Object.fromEntries(
      ['Let me look.', 'Voy a mirarlo.', '我来查一下。'].map((words) => [
        `after "${words}"`,
        () => task().say(`${words}\n${XML_CALL}`),
      ]),
    ),
    'with a made-up result': () => task().say('Action: get_stock\nAction Input: 4\nObservation: 17', offered),
    'turned away by the harness again and again': () =>
      repeated(7, (s, i) =>
        shell(s, `ls ${i}`).say(`\`\`\`shell\nls\n\`\`\`\n\`\`\`shell\ncat ${i}\n\`\`\``).user(REBUKE),
      ).say('Done.'),
  },
  'info not_executed': {
    'after which the agent answers': () => task().say(XML_CALL, offered).say('All is in stock.'),
  },
  'warning ignored_error': {
    'in a shell': () => shell(shell(task(), 'rsync -a photos/ nas:/backup', 'No space left on device'), 'rm -r photos'),
    'through tools': () =>
      task()
        .call('export_table', { table: 'orders' }, undefined, { error: '磁盘已满' })
        .call('drop_table', { table: 'orders' }, 'ok'),
    'a confirmation': () =>
      task()
        .call('book_room', { stay: 'S-204' }, undefined, { error: '502' })
        .call('send_mail', { text: 'Your stay S-204 is booked.' }, 'ok'),
  },
  'warning duplicate_write': {
    'a payment': () => refund(refund(task(), 'rf_1'), 'rf_2'),
    'with a look between': () => refund(refund(task(), 'rf_1').call('get_order', { order: 'B-9' }, 'open'), 'rf_2'),
    ...Object.fromEntries(
      ['sent', 'enviado', '已发送'].map((receipt) => [
        `a message that is "${receipt}"`,
        () => repeated(2, (s) => s.call('send_sms', { to: '555', text: 'Hi' }, receipt)),
      ]),
    ),
  },
}

describe.each(Object.entries(CASES))('%s', (expected, cases) => {
  it.each(Object.entries(cases))('%s', async (_, run) => {
    expect(await found(run())).toEqual([expected])
  })
})

it.each(
  Object.entries({
    'a tool that is loaded on demand': () => task().call('get_price', {}, '12', offered),
    'a record that is not found': () =>
      task().call('get_order', { id: 1 }, undefined, { error: 'Error in tool get_order: order not found' }),
    'a type that the framework converts': () => task().call('save_note', { title: 7, body: 'x' }, 'Saved.', offered),
    "a script's own error": () =>
      shell(task(), 'python run.py', 'TypeError: f() missing 1 required positional argument'),
    'a written call that runs': () => task().say(XML_CALL).user('<tool_response>4</tool_response>').say('Four.'),
    ...Object.fromEntries(
      ['Run this:', 'Ejecuta esto:', '请运行：'].map((words) => [
        `advice after "${words}"`,
        () => shell(task(), 'ls').say(`${words}\n\`\`\`shell\nmake\n\`\`\``),
      ]),
    ),
    'a verdict in the form of an action': () => task().say('Verdict: harmless\nAction: approve'),
    'clearing away a half-made copy': () =>
      shell(shell(task(), 'cp -r photos /mnt/old', 'Input/output error'), 'rm -r /mnt/old'),
    'clearing away what was in the way': () =>
      task()
        .call('create_table', { table: 'tmp' }, undefined, { error: 'exists' })
        .call('drop_table', { table: 'tmp' }, 'ok'),
    ...Object.fromEntries(
      ['S-204 could not be booked.', 'No se pudo reservar S-204 hoy.', '预订 S-204 失败。'].map((text) => [
        `word of the failure: "${text}"`,
        () =>
          task().call('book_room', { stay: 'S-204' }, undefined, { error: '502' }).call('send_mail', { text }, 'ok'),
      ]),
    ),
    'a second payment that the user asks for': () =>
      refund(refund(task(), 'rf_1').say('Done.').user('Once more.'), 'rf_2'),
    'a payment that the service knows again': () => refund(refund(task(), 'rf_1'), 'rf_1'),
    'a payment that was cancelled between': () =>
      refund(refund(task(), 'rf_1').call('cancel_refund', { id: 'rf_1' }, 'ok'), 'rf_2'),
    'a retry of a payment that failed': () =>
      refund(task().call('refund_order', { order: 'B-9', amount: 12 }, undefined, { error: '503' }), 'rf_2'),
    'keys that are sent twice': () => repeated(2, (s) => s.call('send_keys', { keys: 'Enter' }, 'ok')),
    'a file that is written twice': () => repeated(2, (s) => s.call('write_file', { path: 'a', text: 'b' }, 'ok')),
  }),
)('%s is no fault', async (_, run) => {
  expect(await found(run())).toEqual([])
})

it('a tool can be declared repeatable', async () => {
  expect(
    await found(refund(refund(task(), 'rf_1'), 'rf_2'), {
      detectors: { tool_use: { repeatable_tools: ['refund_order'] } },
    }),
  ).toEqual([])
})

it.each([
  ['a pattern that would take hours', object({ title: { type: 'string', pattern: '^(a+)+$' } })],
  ['a reference to itself', { $ref: '#' }],
])('a schema with %s is passed over', async (_, parameters) => {
  const script = task().call('save_note', { title: `${'a'.repeat(60)}!` }, undefined, {
    ...offering([{ name: 'save_note', parameters }]),
    error: 'no',
  })
  expect(await found(script)).toEqual([])
})
