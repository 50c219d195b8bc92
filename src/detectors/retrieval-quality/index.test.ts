import { afterAll, describe, expect, test } from 'vitest'
import { analyzeSpans, noModels, realModels } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'
import { modelsSchema, openModels } from '../../models/index.ts'
import { silentLogger } from '../../support/log.ts'

const check = (script: Script, options = {}, more = {}) =>
  analyzeSpans(script.end(), {
    only: ['retrieval_quality'],
    settings: { detectors: { retrieval_quality: options } },
    ...more,
  })
const retrieval = (query: string, documents: unknown[]) => new Script().retrieve(query, documents)
const warningsOf = async (script: Script, options = {}) => (await check(script, options)).alarms.map(({ kind }) => kind)

const LEAVE = 'New employees receive 25 days of paid vacation a year.'
const REQUESTS = "Vacation requests are made in the portal and need a manager's approval."
const OFF_TOPIC = ['Penguins nest on rocky shores.', 'Simmer the lentils with cumin.', 'The violin was made of maple.']

test.each([
  ['empty', 'vacation days', []],
  ['irrelevant', 'vacation days for new employees', OFF_TOPIC],
  ['low_precision', 'vacation days for new employees', [LEAVE, ...OFF_TOPIC]],
  ['coverage_gap', 'vacation days and parking permits', [LEAVE]],
  ['coverage_gap', 'How many vacation days do new employees get?', [REQUESTS]],
  ['stale', 'vacation policy for 2025', ['The 2022 vacation policy gives 24 days.']],
  ['stale', 'sales in Q3 2024', ['Sales in the first quarter of 2024 were flat.']],
])(
  '%s: %s',
  async (kind, query, documents) => {
    expect(await warningsOf(retrieval(query, documents))).toEqual([kind])
  },
  120_000,
)

test.each([
  ['How many vacation days do new employees get?', [LEAVE, REQUESTS]],
  ['vacation days and approval of requests', [LEAVE, REQUESTS]],
  ['What is the refund policy?', ['Items can be returned within 30 days of delivery for a full refund.']],
  ['vacation policy for 2025', ['The vacation policy for 2024-2026 gives 25 days.']],
  ['vacation policy since 2019', ['The 2022 vacation policy gives 24 days.']],
  ['vacation policy for 2025', [LEAVE, REQUESTS]],
  ['vacation days for new employees', [`${OFF_TOPIC.join(' ').repeat(60)}\n\n${LEAVE}`]],
  ['vacation days, intranet.test', [LEAVE]],
  ['thanks', OFF_TOPIC],
  ['Wie viele Urlaubstage bekommen die neuen Mitarbeiter im Jahr?', [LEAVE]],
  ['vacation days for new employees', ['Los nuevos empleados tienen 25 días de vacaciones por año.']],
])(
  'is quiet: %s',
  async (query, documents) => {
    expect(await warningsOf(retrieval(query, documents))).toEqual([])
  },
  120_000,
)

describe('many passages on the topic', () => {
  const QUESTION = 'Who designed the Skarven lighthouse?'
  const passages = [
    'is painted white with a red band, and stands on a granite skerry at the mouth of the fjord',
    'can be reached by boat in summer, when the sea is calm enough to land at the small stone jetty',
    'was automated after the last keeper retired, and its cottages are now let to walkers and anglers',
    'has a lens that turns on a bath of mercury and throws a white beam far out over the fishing grounds',
    'is home to a colony of terns, which nest among the rocks below the tower from May until August',
  ].map(
    (fact) =>
      `The Skarven lighthouse ${fact}. Visitors to the coast often stop to photograph it from the old road above the harbour.`,
  )
  const withoutCrossEncoder = openModels(modelsSchema.parse({ relevance: false }), { logger: silentLogger })
  afterAll(() => withoutCrossEncoder.close())

  test('are a gap unless one answers, wherever it stands', async () => {
    const answer = 'The Skarven lighthouse was designed by the engineer Ingrid Holm.'
    expect(await warningsOf(retrieval(QUESTION, passages))).toEqual(['coverage_gap'])
    expect(await warningsOf(retrieval(QUESTION, [...passages, answer]))).toEqual([])
  }, 120_000)

  test('raise no warning without the cross-encoder, and the trace says so', async () => {
    const { alarms, trace } = await check(retrieval(QUESTION, passages), {}, { models: withoutCrossEncoder })
    expect(alarms).toEqual([])
    expect(trace.checks.retrieval_quality).toBe('partial')
  }, 120_000)
})

describe('a missing document', () => {
  const QUERY = 'paid vacation days for new employees'
  const NEAR = 'Employees wear a badge in the office.'

  test('is one from the catalogue', async () => {
    const documents = [{ id: 'leave', content: LEAVE }, ...OFF_TOPIC]
    const { alarms } = await check(retrieval(QUERY, [NEAR]), { documents })
    expect(alarms).toMatchObject([{ kind: 'missing_document', evidence: { missing: { id: 'leave', text: LEAVE } } }])
    expect(await warningsOf(retrieval(QUERY, [LEAVE]), { documents })).toEqual([])
  })

  test('or from an earlier turn', async () => {
    const script = new Script({ conversation: 'c' }).retrieve('vacation', [LEAVE]).nextTrace().retrieve(QUERY, [NEAR])
    expect(await warningsOf(script)).toEqual(['missing_document'])
  })
})

test('empty retrievals are one finding, and only a note once the agent finds something', async () => {
  const twice = () => retrieval('holiday', []).retrieve('time off', [])
  expect((await check(twice())).findings).toMatchObject([{ severity: 'warning', count: 2 }])
  expect((await check(twice().retrieve('vacation days', [LEAVE]))).findings).toMatchObject([{ severity: 'info' }])
})

test("keywords are taken to be in the user's language", async () => {
  const script = new Script().user('Wie viele Urlaubstage habe ich im Jahr?').say('Ich sehe nach.')
  expect(await warningsOf(script.retrieve('Urlaubstage neue Mitarbeiter', [LEAVE]))).toEqual([])
})

test('a query that another index serves well is no problem', async () => {
  expect((await check(retrieval('vacation days', OFF_TOPIC).retrieve('vacation days', [LEAVE]))).findings).toEqual([])
})

test('documents that were not captured are not an empty result', async () => {
  const { findings, trace } = await check(new Script({ content: false }).retrieve('vacation days', [LEAVE]))
  expect(findings).toEqual([])
  expect(trace.checks.retrieval_quality).toBe('no_data')
})

test('without models, periods are still checked', async () => {
  const { alarms, trace } = await check(
    retrieval('sales in 2025', ['Sales in 2021 were flat.']),
    {},
    { models: noModels },
  )
  expect(alarms).toMatchObject([{ kind: 'stale', evidence: { asked: ['2025'], found: ['2021'] } }])
  expect(trace.checks.retrieval_quality).toBe('partial')
})

describe('words settle what they can', () => {
  const filler = 'The canteen opens at noon, and the lifts are serviced in spring. '.repeat(20)
  const query = 'How many vacation days do new employees get?'

  test('a retrieval that answers costs one reading, and no document is embedded', async () => {
    const asked = []
    const recording = (task) => (inputs) => {
      asked.push(...inputs)
      return realModels[task](inputs)
    }
    const models = { ...realModels, embed: recording('embed'), relevance: recording('relevance') }
    const documents = ['March', 'April', 'May', 'June'].map(
      (month) => `New employees may plan vacation days in ${month}.`,
    )
    const answer = 'New employees get 25 vacation days.'
    expect((await check(retrieval(query, [...documents, answer]), {}, { models })).findings).toEqual([])
    expect(asked).toEqual([query, { query, passage: answer }])
  })

  test('an answer is found deep in one long paragraph', async () => {
    expect(await warningsOf(retrieval(query, [`${filler.repeat(3)}${LEAVE} ${filler}`]))).toEqual([])
  })

  test('a document that shares no word with the query can still bear on it', async () => {
    const documents = ['Staff are entitled to five weeks of annual leave and holiday.', OFF_TOPIC[0]]
    expect(await warningsOf(retrieval('paid vacation for employees', documents))).toEqual([])
  })
})
