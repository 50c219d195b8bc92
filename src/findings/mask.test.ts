import { expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../test/support/analyze.ts'
import { Script } from '../../test/support/script.ts'
import { KEYS, LABELLED, TELLTALE } from '../../test/support/secrets.ts'
import { defineDetector, z } from '../index.ts'
import { Caches } from '../support/caches.ts'
import { excerpt } from '../support/text.ts'
import { Masker } from './mask.ts'

const masked = (quote, ...results) =>
  new Masker(new Caches()).mask(
    { message: quote, advice: '', subject: quote, evidence: { samples: [{ text: quote }] } },
    results.map((result) => ({ operation: { result } })),
  )

test.each(Object.entries({ ...KEYS, ...LABELLED }))('a loop on a secret quotes none of it: %s', async (_, secret) => {
  for (const padding of [0, 60, 140, 180]) {
    const text = `${'so '.repeat(padding / 3)}\n${secret}`
    const script = new Script().user('Deploy it.')
    for (let call = 0; call < 4; call++) script.call('run', { command: text }, text)
    const { findings } = await analyzeSpans(script.end(), { models: noModels, only: ['loop'] })
    expect(findings).toHaveLength(1)
    expect(JSON.stringify(findings)).not.toMatch(TELLTALE)
  }
})

test('a secret is masked wherever a quote is cut, and in whatever case', () => {
  const text = `Use ${KEYS.github} or password=Qx7Zk2Vw9 to log in.`
  for (let cut = 1; cut < text.length; cut++)
    for (const quote of [excerpt(text, cut), `…${text.slice(cut)}`, text.slice(cut).toLowerCase(), text.slice(0, cut)])
      expect(JSON.stringify(masked(quote, text)), quote).not.toMatch(TELLTALE)
})

test('a secret is masked without the name that gave it away, and the rest stays', () => {
  const state = { db: { password: 'Qx7Z k2Vw', host: 'shop-db' } }
  expect(masked('It changed from "Qx7Z k2Vw" on shop-db.', state).message).toBe(
    'It changed from "[secret]" on shop-db.',
  )
})

test("the findings of a user's detector are masked too", async () => {
  const echo = defineDetector({
    name: 'echo',
    summary: 'Quotes each result.',
    options: z.object({}),
    kinds: { seen: { summary: 'A result.', advice: 'None.' } },
    checks: [
      {
        scope: 'agent',
        tier: 'text',
        start: ({ report }) => ({
          onOperation(at) {
            if (at.kind !== 'tool') return
            const quote = at.result.slice(10, 30)
            report({
              kind: 'seen',
              severity: 'info',
              confidence: 1,
              onset: at,
              at,
              message: quote,
              evidence: { quote },
            })
          },
        }),
      },
    ],
  })
  const spans = new Script().call('read', {}, KEYS.openai).end()
  const { findings } = await analyzeSpans(spans, { models: noModels, detectors: [echo], only: ['echo'] })
  expect(findings).toMatchObject([{ message: '[secret]', evidence: { quote: '[secret]' } }])
})

test('a finding that was masked before is masked anew once a later span gives a secret away', () => {
  const masker = new Masker(new Caches())
  const finding = { message: 'It tried Qx7Zk2Vw9 again.', advice: '', subject: null, evidence: {} }
  const history = [{ operation: { result: 'Nothing to see here.' } }]
  expect(masker.mask(finding, history).message).toBe(finding.message)
  history.push({ operation: { result: 'password=Qx7Zk2Vw9' } })
  expect(masker.mask(finding, history).message).toBe('It tried [secret] again.')
})
