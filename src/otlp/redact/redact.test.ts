import { expect, test } from 'vitest'
import { analyzeSpans, kindsOf, noModels } from '../../../test/support/analyze.ts'
import { attributes, makeSpan, resourceOf, Script } from '../../../test/support/script.ts'
import { encodeTraces } from '../protobuf/encode.ts'
import { createRedactor } from './index.ts'
import { redactSchema } from './settings.ts'
import { TextRedactor } from './text.ts'

const ALL = { secrets: true, personal: true }
const redactor = (settings = ALL) => new TextRedactor(redactSchema.parse(settings))
const untagged = (text) => text.replace(/:[a-z]{6}\]/g, ']')
const API_KEY = `sk-${'A1b2'.repeat(8)}`

test.each([
  [`use ${API_KEY} now`, 'use [api_key] now'],
  [`id AKIA${'A2'.repeat(8)}.`, 'id [api_key].'],
  ['Authorization: Bearer abcdefgh12345678xyz', 'Authorization: Bearer [token]'],
  ['postgres://app:s3cr3t@db/shop', 'postgres://app:[password]@db/shop'],
  ['DB_PASSWORD=hunter22 and more', 'DB_PASSWORD=[secret] and more'],
  ['-----BEGIN RSA PRIVATE KEY-----\nMIIE+x/9\n-----END RSA PRIVATE KEY----- ok', '[private_key] ok'],
  ['write to zoë.b+x@mail.example.org.', 'write to [email].'],
  ['card 4111 1111 1111 1111, IBAN GB82 WEST 1234 5698 7654 32', 'card [card], IBAN [iban]'],
  ['call +44 20 7946 0958 or (202) 555-0143, SSN 078-05-1120', 'call [phone] or [phone], SSN [ssn]'],
  ['{"password": "two words", "pin": 7, "apiKey": 12345}', '{"password": "[secret]", "pin": 7, "apiKey": "[secret]"}'],
  ['{"card":4111111111111111,"to":"Hi,\\na@example.com"}', '{"card":"[card]","to":"Hi,\\n[email]"}'],
  ['["{\\"to\\": \\"a\\\\u0040example.com\\"}"]', '["{\\"to\\": \\"[email]\\"}"]'],
  ['[{"text": "mail a@example.com and th', '[{"text": "mail [email] and th'],
  ['[INFO] sent to a@example.com as "b@example.com"', '[INFO] sent to [email] as "[email]"'],
])('%j', (text, redacted) => {
  const once = redactor().redact(text)
  expect(untagged(once)).toBe(redacted)
  expect(redactor().redact(once)).toBe(once)
})

test("the user's own patterns, fields and key apply", () => {
  const own = { patterns: ['(CASE)-\\d+'], fields: ['diagnosis'] }
  const text = '{"diagnosis": "flu", "ref": "see CASE-12", "to": "a@example.com"}'
  expect(untagged(redactor(own).redact(text))).toBe(
    '{"diagnosis": "[redacted]", "ref": "see [redacted]", "to": "a@example.com"}',
  )
  expect(redactor({ ...own, key: 'k' }).redact(text)).toBe(redactor({ ...own, key: 'k' }).redact(text))
  expect(redactor(own).redact(text)).not.toBe(redactor(own).redact(text))
})

test('every part of a span is covered, and counts of tokens are kept', () => {
  const holder = { attributes: attributes({ note: API_KEY }), droppedAttributesCount: 0 }
  const span = makeSpan({
    resource: resourceOf({ 'process.command_args': [API_KEY, '--password', 'A1b2'] }),
    name: `GET /?key=${API_KEY}`,
    statusMessage: `bad key ${API_KEY}`,
    attributes: attributes({
      'http.request.header.cookie': ['A1b2'],
      pan: 4111111111111111n,
      raw: Buffer.from(API_KEY),
      inner: holder.attributes,
      'gen_ai.usage.input_tokens': 5,
    }),
    events: [{ ...holder, name: API_KEY, timeNs: 1n }],
    links: [{ ...holder, traceId: '1'.repeat(32), spanId: '1'.repeat(16), traceState: '', flags: 0 }],
  })
  const { spans } = createRedactor(redactSchema.parse(ALL))({ spans: [span], logs: [] })
  expect(encodeTraces(spans).toString('latin1')).not.toContain('A1b2')
  expect(spans[0].attributes.get('pan')).toMatch(/^\[card:/)
  expect(spans[0].attributes.get('gen_ai.usage.input_tokens')).toBe(5n)
})

test('detectors see the redacted text, and still tell a loop from a batch', async () => {
  const mail = (recipients) =>
    recipients.reduce((script, to) => script.call('send', { to: `${to}@example.com` }, 'Sent.'), new Script()).end()
  const options = { settings: { redact: ALL }, models: noModels, only: ['loop'] }
  const { alarms } = await analyzeSpans(mail(['a', 'a', 'a', 'a']), options)
  expect(kindsOf(alarms)).toEqual(['loop/spinning'])
  expect(JSON.stringify(alarms)).toContain('[email:')
  expect(JSON.stringify(alarms)).not.toContain('example.com')
  expect((await analyzeSpans(mail(['a', 'b', 'c', 'd', 'e']), options)).alarms).toEqual([])
})

test.each([
  ['a list', (list) => `[${list}]`],
  ['a request', (list) => `{"api_key": "${API_KEY}", "messages": [ ${list} ], "user": "c@example.com"}`],
  ['a list that was cut short', (list) => `[${list}, {"role": "user", "content": "to d@example.com`],
])('a history that is sent again as %s is redacted alike each time', (_, wrap) => {
  const padding = 'and so on '.repeat(30)
  const turns = ['mail a@example.com', 'nothing here', `use ${API_KEY}`, 'password=hunter22'].map((text) =>
    JSON.stringify({ role: 'user', content: `${text} ${padding}`, pan: 4111111111111111 }),
  )
  const resent = redactor({ ...ALL, key: 'k' })
  for (let count = 1; count <= turns.length; count++) {
    const sent = wrap(turns.slice(0, count).join(', '))
    const redacted = resent.redact(sent)
    expect(redacted).toBe(redactor({ ...ALL, key: 'k' }).redact(sent))
    expect(untagged(redacted)).toBe(
      sent
        .replace(/\w@example.com/g, '[email]')
        .replaceAll(API_KEY, '[api_key]')
        .replace('hunter22', '[secret]')
        .replaceAll('4111111111111111', '"[card]"'),
    )
  }
})

test('a field that the user names is redacted whole, even where it holds the messages', () => {
  const request = JSON.stringify({ messages: [{ role: 'user', content: 'I have the flu. '.repeat(30) }] })
  expect(redactor({ fields: ['messages'] }).redact(request)).not.toContain('flu')
})
