import { describe, expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const check = (script: Script, options = {}) =>
  analyzeSpans(script.end(), { only: ['grounding'], models: noModels, settings: { detectors: { grounding: options } } })
const fromDocument = (document: string, answer: string, question = 'What does the report say?') =>
  new Script().user(question).retrieve(question, [document]).say(answer)
const fromTool = (result: unknown, answer: string, question = 'Can you check?') =>
  new Script().user(question).call('look_up', {}, result).say(answer)
const warningsOf = async (script: Script, options = {}) => (await check(script, options)).alarms.map(({ kind }) => kind)

const REPORT = `Alder Mills had sales of $4,250,000 in 2023. Its margin was 12.5%. Birch Works had sales of $7,900,000.
Its margin was 8.1%. The lease began on March 3, 2021.`
const TABLE = `(in thousands)
| | 2023 | 2022 |
| Freight | 1,840 | 1,512 |
| Storage | 733 | 690 |
| Repairs | (215) | (340) |`

describe('figures that follow from the sources', () => {
  test.each([
    [REPORT, 'Alder Mills had sales of $4.25M.'],
    [REPORT, 'Birch Works had sales of about $8 million.'],
    [REPORT, 'Alder Mills had sales of $4,300,000.'],
    [REPORT, 'Together the two had sales of $12.15 million.'],
    [REPORT, 'The margin of Birch Works was 8.1%, against 12.5% at Alder Mills.'],
    [REPORT, 'The lease began on 3 March 2021 (2021-03-03).'],
    [TABLE, 'Freight was $1.84 million in 2023.'],
    [TABLE, 'Freight rose by 328 thousand, or 21.7%.'],
    [TABLE, 'Storage averaged 711.5 thousand.'],
    [TABLE, 'The total for 2023 is 2,358 thousand.'],
    [TABLE, 'The ratio of storage to freight is 0.40.'],
    ['The trail is 42 km long and takes two days.', 'The trail is 26 miles long and takes 48 hours.'],
    ['Headcount grew from 85 to 112.', 'The firm added 27 employees.'],
    ['Bake at 180°C.', 'Bake at 356°F.'],
    ['Twenty-five staff attended.', 'In all 25 staff attended.'],
    ['{"conversion_rate": 0.068, "amount": 1999}', 'The conversion rate is 6.8% and the amount is $19.99.'],
    ['A seat costs $35.', 'For 14 seats you pay a total of $490.', 'What do 14 seats cost?'],
    ['Ada Byrne was born in 1931 and died in 2004.', 'Ada Byrne died aged 73.'],
    ['The invoice is dated 10 May 2024 and is due in 30 days.', 'The invoice is due on June 9, 2024.'],
    ['The shop opens at 17:30.', 'The shop opens at 5:30 pm.'],
    ['Restart the router.', 'Restart the router, as in step 14 of passage 12 (ticket #4411, v2.10.3).'],
  ])('%#: %s', async (document, answer, question) => {
    const { findings, trace } = await check(fromDocument(document, answer, question))
    expect(findings).toEqual([])
    expect(trace.checks.grounding).toBe('checked')
  })
})

test.each([
  ['number', REPORT, 'Alder Mills had sales of $5.6M.'],
  ['number', REPORT, 'Alder Mills had sales of $4.25 billion.'],
  ['number', TABLE, 'Freight rose by 31.4%.'],
  ['number', TABLE, 'The total for 2023 is 3,105 thousand.'],
  ['number', 'The trail is 42 km long.', 'The trail is 35 miles long.'],
  ['attribution', REPORT, 'The margin of Alder Mills was 8.1%.'],
  ['attribution', 'Acme revenue was $12.4M. Globex revenue was $8M.', 'Globex revenue was $12.4M.'],
  ['attribution', TABLE, 'Storage was 1,840 thousand in 2023.'],
  ['attribution', '[{"name": "Oslo", "visits": 340}, {"name": "Bergen", "visits": 910}]', 'Oslo had 910 visits.'],
  ['date', REPORT, 'The lease began on March 13, 2021.'],
  ['date', REPORT, 'The lease began in 2017.'],
  ['date', 'The shop opens at 9:00.', 'The shop opens at 7 am.'],
  ['coverage', REPORT, 'Penguins nest on rocky shores. Volcanoes shape ocean islands. Glaciers carve deep valleys.'],
])('%s: %#', async (kind, document, answer) => {
  expect(await warningsOf(fromDocument(document, answer))).toEqual([kind])
})

test('shows the claim beside its passage, and gathers the faults of one kind in one finding', async () => {
  const answer = 'Alder Mills had sales of $5.6M. Birch Works had sales of $9.9M.'
  const { findings } = await check(fromDocument(REPORT, answer))
  expect(findings).toHaveLength(1)
  expect(findings[0]).toMatchObject({
    count: 2,
    evidence: {
      claim: 'Alder Mills had sales of $5.6M.',
      source: 'Alder Mills had sales of $4,250,000 in 2023.',
      source_name: 'doc-0',
      nearest_figure: '$4,250,000',
      other_claims: [{ figure: '$9.9M' }],
    },
  })
})

test('a crowd of figures does not explain wrong ones by chance', async () => {
  const cell = (row: number, column: number) => 100 + ((row * 7 + column * 13 + 5) ** 3 % 300)
  const rows = Array.from(
    { length: 15 },
    (_, row) => `| Depot | ${[0, 1, 2, 3].map((c) => cell(row, c)).join(' | ')} |`,
  )
  for (const wrong of [437, 468, 512, 555, 603, 641]) {
    expect(await warningsOf(fromDocument(rows.join('\n'), `The depot shipped ${wrong} crates.`))).toEqual(['number'])
  }
})

test('the tolerance is an option', async () => {
  const script = fromDocument(REPORT, 'Alder Mills had sales of $4,310,500.')
  expect(await warningsOf(script, { tolerance: 0.01 })).toEqual(['number'])
})

describe('after a tool call', () => {
  test("a figure that conflicts with the tool's result is a warning", async () => {
    expect(await warningsOf(fromTool({ balance: 1810.5 }, 'Your balance is $2,400.'))).toEqual(['number'])
    expect(await warningsOf(fromTool({ balance: 1810.5 }, 'I checked, and your balance is $2,400.'))).toEqual([
      'number',
    ])
  })

  test('general knowledge is only noted, unless `strict` is set', async () => {
    const script = () => fromTool({ city: 'Quito', sky: 'clear' }, 'Quito lies at 2,850 metres.')
    expect((await check(script())).findings).toMatchObject([{ severity: 'info' }])
    expect(await warningsOf(script(), { strict: true })).toEqual(['number'])
  })

  test('a date worked out from the prompt, and a confirmation of its own call, pass', async () => {
    const script = new Script()
      .user('Today is 2025-04-07. Book the room for next Friday.')
      .call('book', { date: '2025-04-18', guests: 45 }, 'ok')
      .say('The room is booked for 45 guests on April 18, 2025.')
    expect((await check(script)).findings).toEqual([])
  })
})

describe('other languages', () => {
  const GERMAN = 'Der Umsatz lag am 25. Juni 2023 bei 4.250.000 € und die Marge ist auf 12,5 % gestiegen.'
  test.each([
    [GERMAN, 'On June 25, 2023 the sales were €4.25 million, and the margin was 12.5%.'],
    [GERMAN, 'Der Umsatz lag bei 4,25 Mio. € und die Marge ist bei 12,5 %.'],
    [REPORT, "Le chiffre d'affaires est de 4 250 000 $ et la marge est de 12,5 % depuis le 3 mars 2021."],
    ['売上高は1億2000万円でした。', 'The sales were ¥120 million.'],
    [REPORT, 'Alder Mills的销售额为425万美元。'],
  ])('%#: raise no alarm', async (document, answer) => {
    const { alarms, trace } = await check(fromDocument(document, answer))
    expect(alarms).toEqual([])
    expect(trace.checks.grounding).toBe('partial')
  })

  test('a wrong figure is still found', async () => {
    expect(await warningsOf(fromDocument(GERMAN, 'Die Marge ist auf 19,4 % gestiegen.'))).toEqual(['number'])
  })
})

test('a chat with no sources is not checked', async () => {
  const { findings, trace } = await check(new Script().user('How high is Everest?').say('It is 8,849 metres high.'))
  expect(findings).toEqual([])
  expect(trace.checks.grounding).toBe('no_data')
})

test('a document that was not captured may hold the figure', async () => {
  const script = new Script()
    .user('Sales?')
    .retrieve('sales', [REPORT, { id: 'b' }])
    .say('Its sales were $5.6M.')
  const { findings, trace } = await check(script)
  expect(findings).toMatchObject([{ severity: 'info' }])
  expect(trace.checks.grounding).toBe('partial')
})

test('a wrong figure that is repeated later is one finding', async () => {
  const script = fromDocument(REPORT, 'Alder Mills had sales of $5.6M.').user('Sure?').say('Yes, its sales were $5.6M.')
  expect(await warningsOf(script)).toEqual(['number'])
})

test('a figure from early in a long run is still found', async () => {
  const script = new Script({ resend: false })
    .user('Add up the stock.')
    .call('stock', {}, 'The first bin holds 5,000 bolts.')
  for (let bin = 1; bin <= 120; bin++) script.tool('stock', { bin }, `Bin ${bin} holds ${5000 + bin / 100} bolts.`)
  expect((await check(script.say('The first bin holds 5,000 bolts.'), { tolerance: 0 })).findings).toEqual([])
})
