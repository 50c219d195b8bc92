import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { KEYS, LABELLED, PERSONAL, TELLTALE } from '../../../test/support/secrets.ts'
import { createFinder } from './find.ts'
import { replaceValues } from './replace.ts'

const find = createFinder({ secrets: true, personal: true })
const hide = (text) => replaceValues(text, find(text), () => '[secret]')

const json = (text) => JSON.stringify({ note: text, kept: 1 })
const python = (text) => `{'note': '${text.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}', 'kept': 1}`
const WRAPPINGS = {
  alone: (text) => text,
  'in prose': (text) => `It said ${text} and\nkept on`,
  'after a [': (text) => `[INFO] "start" ${text}\nkept`,
  json,
  'json in json in json': (text) => json(json(json(`Hi,\n${text}`))),
  'json with \\u escapes': (text) =>
    json(text).replace(/[@<>&=]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`),
  'json in prose': (text) => `The 5" reply was ${json(`Hi,\n${text}`)}, sadly`,
  'json in a fence': (text) => `\`\`\`json\n${json(text)}\n\`\`\``,
  'json that was cut off': (text) => json(text).slice(0, -'","kept":1}'.length),
  python: (text) => python(`Hi,\n${text}`),
  'python in json': (text) => json(python(`Hi,\n${text}`)),
  xml: (text) => `<note>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;')}</note> kept`,
  'url-encoded': (text) => `https://shop.example/?q=${encodeURIComponent(`Hi,\n${text}\nkept`)}`,
  'in colour': (text) => `\x1b[32m${text}\x1b[0m\nkept`,
}
const secrets = Object.entries({ ...KEYS, ...LABELLED }).map(([name, text]) => [name, text, TELLTALE])
const KINDS = [...secrets, ...Object.entries(PERSONAL).map(([name, sample]) => [name, ...sample])]

function parsesToTheSameDepth(before, after) {
  let parsed: unknown
  try {
    parsed = JSON.parse(before)
  } catch {
    return
  }
  const { note } = JSON.parse(after)
  if (typeof parsed?.note === 'string') parsesToTheSameDepth(parsed.note, note)
}

describe.each(Object.entries(WRAPPINGS))('%s', (_, wrap) => {
  test.each(KINDS)('%s', (_name, text, telltale) => {
    const wrapped = wrap(text)
    const hidden = hide(wrapped)
    expect(wrapped).toMatch(telltale)
    expect(hidden).not.toMatch(telltale)
    expect(hidden.includes('kept')).toBe(wrapped.includes('kept'))
    expect(find(hidden)).toEqual([])
    parsesToTheSameDepth(wrapped, hidden)
  })
})

test('a value is the same in any wrapping, and has a kind', () => {
  for (const wrap of Object.values(WRAPPINGS))
    expect(find(wrap('ada@example.com'))).toMatchObject([{ kind: 'email', value: 'ada@example.com' }])
})

test.each([
  'order 4111111111111112 at 1797000001000, 2026-12-01T09:00:00+01:00',
  'sk-learn-is-a-library-for-machine-learning, react@18.2.0',
  '{ "max_tokens" : 1.50, "next_page_token": "abc123", "note": "\\u00e9 \\/" }',
  '{"password": {"type": "string", "description": "Yours"}, "required": ["password", "user"]}',
  '{"prompt": "Enter password:", "secret": null}',
  'Unexpected token: end of input. PWD=/home/ada first_pass=done',
  'password = request.form.get("password")\nif token == other:\n    login(token=self.token, secret: str)',
  'usage: login --token <token> --password=$PASSWORD; the password is wrong',
])('ordinary text has none: %j', (text) => {
  expect(find(text)).toEqual([])
})

test('JSON stays valid, whatever is around a secret', () => {
  const piece = fc.constantFrom(
    ...[
      'password',
      'token',
      ': ',
      '=',
      ' ',
      '"',
      "'",
      '\\',
      '\n',
      '[',
      '{',
      ']',
      '}',
      ',',
      'abcd1',
      '--secret ',
      '%22',
    ],
    ...['<secret>', '</secret>', '4111111111111111', 'Cookie:', 'curl -u a:', KEYS.pem.slice(0, 50), '://a:', '@'],
  )
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''))
  const { value } = fc.letrec((again) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.constantFrom(4111111111111111, 7, null),
      fc.array(again('value'), { maxLength: 3 }),
      fc.dictionary(text, again('value'), { maxKeys: 3 }),
      again('value').map((inner) => JSON.stringify(inner)),
    ),
  }))
  fc.assert(
    fc.property(value, (sample) => void JSON.parse(hide(JSON.stringify([sample])))),
    { seed: 3, numRuns: 3000 },
  )
})
