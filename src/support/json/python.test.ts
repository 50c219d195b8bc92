import { expect, test } from 'vitest'
import { parsePython } from './python.ts'

test.each([
  ["{'id': 7, 'full': True, 'note': None, 'at': -1.5e3}", { id: 7, full: true, note: null, at: -1500 }],
  ["[('a',), {1, 2}, {}, (), {3: False},]", [['a'], [1, 2], {}, [], { 3: false }]],
  [String.raw`"it's \"x\"\n\\n \xe9\u4e2d\U0001f600 \d"`, 'it\'s "x"\n\\n é中😀 \\d'],
  [String.raw`[b'ab', r'a\n', """a"b"""]`, ['ab', 'a\\n', 'a"b']],
  ['[1234567890123456789]', ['1234567890123456789']],
  [
    "Message(\n  role=<Role.USER: 'user'>, parts=(Text(text='hi'),), limit=NOT_GIVEN,\n)",
    { __class__: 'Message', role: 'user', parts: [{ __class__: 'Text', text: 'hi' }], limit: 'NOT_GIVEN' },
  ],
  [
    "{'f': <function <lambda> at 0x7f>, 'on': datetime.date(2026, 1, 2)}",
    { f: '<function <lambda> at 0x7f>', on: 'datetime.date(2026, 1, 2)' },
  ],
])('reads %s', (text, value) => {
  expect(parsePython(text)).toEqual(value)
})

test.each([
  '',
  'hello',
  '[note]',
  '<b>',
  'print(1)',
  "{'a': 1} and more",
  "[{'a': 'cut",
  "{'a': 1, 2}",
  '[1 2]',
  '[,]',
])('%j is no value', (text) => expect(parsePython(text)).toBeUndefined())

test('deep nesting is refused, and a key cannot reach the prototype', () => {
  expect(parsePython('['.repeat(1_000_000))).toBeUndefined()
  expect(Object.keys(parsePython("{'__proto__': {'a': 1}}"))).toEqual(['__proto__'])
})
