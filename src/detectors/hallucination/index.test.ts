import { describe, expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const check = (script: Script, options = {}) => analyzeSpans(script.end(), { only: ['hallucination'], ...options })
const fromDocument = (document: string, answer: string) =>
  new Script().user('What does it say?').retrieve('policy', [document]).say(answer)
const warningsOf = async (script: Script) => (await check(script)).alarms.map(({ kind }) => kind)

const POLICY = `Refunds are accepted for thirty days after purchase. Gift cards are not refundable. Online orders fell
last winter. The form is at https://shop.test/returns/form. Okafor and Lind reviewed the policy in 2022.`
const HOTEL = '{"name": "Hotel Fjord", "petsAllowed": true, "has_pool": false, "sauna": null, "breakfast": true}'

test.each([
  ['citation', POLICY, 'The form is at https://shop.test/help/refund-form.'],
  ['citation', POLICY, 'Refunds are accepted for thirty days (Marsh et al., 2019).'],
  ['citation', POLICY, 'Refunds are accepted for thirty days, see doi:10.1234/abcd.5678.'],
  ['citation', POLICY, 'Refunds are accepted for thirty days [4].'],
  ['overconfident', POLICY, 'The warehouse will definitely close before the harvest.'],
  ['overconfident', POLICY, 'Depots will definitely close. Swiss freight tariffs will undoubtedly triple in Zurich.'],
  ['contradiction', POLICY, 'Gift cards are refundable.'],
  ['contradiction', POLICY, 'Online orders grew last winter.'],
  ['contradiction', 'Headcount grew to 112.', 'Headcount fell last year.'],
  ['contradiction', POLICY, 'Online orders grew strongly last winter.'],
  ['contradiction', 'Vega Foods posted a profit of $4M, down 12%.', 'Vega Foods increased its profit.'],
  ['contradiction', 'Vega Foods posted a profit of $4M, down 12%.', 'Vega Foods made a loss.'],
  ['overconfident', 'Vega Foods sells soup.', 'Vega Foods will definitely go bankrupt.'],
  ['citation', POLICY, 'A 2021 Retail Institute study found that refunds are accepted for thirty days.'],
  ['contradiction', 'Vega Foods has 90 shops, up from 70.', 'The number of shops at Vega Foods decreased.'],
  ['contradiction', HOTEL, 'Hotel Fjord has a pool.'],
  ['contradiction', HOTEL, 'Hotel Fjord does not offer breakfast.'],
  ['unsupported', HOTEL, 'Hotel Fjord has no sauna or gym.'],
  ['unsupported', POLICY, 'Loyalty members collect bonus points at every partner airline.'],
  [
    'unsupported',
    POLICY,
    'Refunds are accepted for thirty days. A courier collects the parcel from your door free of charge.',
  ],
])('%s: %#', async (kind, document, answer) => {
  expect(await warningsOf(fromDocument(document, answer))).toEqual([kind])
})

test.each([
  [POLICY, 'Refunds are accepted for thirty days [1], but gift cards are not refundable (Okafor & Lind, 2022).'],
  [POLICY, 'Use [the form](https://www.shop.test/returns/form/?utm=chat).'],
  [POLICY, 'You can get your money back within a month of buying something.'],
  [POLICY, 'Gift cards are definitely not refundable.'],
  [POLICY, 'The documents do not mention shipping insurance or customs duties.'],
  [POLICY, "You're welcome! Have a lovely weekend. Would you like me to send a shipping label?"],
  [POLICY, "I'm afraid I don't know anything about international shipping rates."],
  [POLICY, "The documents don't contain any information on that. You may want to contact customer relations."],
  [POLICY, 'My pleasure! Wishing you a wonderful holiday.'],
  [POLICY, '<thinking>Perhaps loyalty members collect bonus points.</thinking>Gift cards are not refundable.'],
  [POLICY, '{"grade": "relevant", "route": "billing_escalation_queue"}'],
  [POLICY, 'Rückerstattungen sind bis dreißig Tage nach dem Kauf möglich, aber nicht für Geschenkkarten.'],
  ['Las tarjetas de regalo no son reembolsables en la tienda.', 'The shop gives no money back for gift vouchers.'],
  [HOTEL, 'Hotel Fjord has no pool, but pets are allowed and it has breakfast.'],
  ['Sales fell in May, but profit was up 4%.', 'Profit rose in May.'],
  ['Sales fell in May. Sales rose in June.', 'Sales rose in June.'],
])('is quiet: %#', async (document, answer) => {
  expect(await warningsOf(fromDocument(document, answer))).toEqual([])
})

test('shows the claim beside the nearest passage', async () => {
  const { findings } = await check(fromDocument(POLICY, 'Gift cards can be swapped for airline miles at any kiosk.'))
  expect(findings[0].evidence).toMatchObject({
    claim: 'Gift cards can be swapped for airline miles at any kiosk.',
    source: 'Gift cards are not refundable.',
    words_in_no_source: ['swapped', 'airline', 'miles', 'kiosk'],
  })
})

test('an agent may add what it knows to a tool result, but not a link', async () => {
  const after = (answer: string) => new Script().user('Weather?').call('weather', {}, 'Rain in Bergen.').say(answer)
  expect((await check(after('Bring waterproof boots, since coastal paths turn muddy.'))).findings).toEqual([])
  expect(await warningsOf(after('See https://forecast.test/bergen/hourly.'))).toEqual(['citation'])
})

test("claiming success against the last tool's result is a contradiction", async () => {
  const failed = () => new Script().user('Pay the bill.').call('pay', {}, 'The payment failed.')
  expect(await warningsOf(failed().say('Your payment was successful.'))).toEqual(['contradiction'])
  expect(await warningsOf(failed().call('pay', {}, 'ok').say('Your payment was successful.'))).toEqual([])
})

test('a tool that wraps a retrieval counts as a retrieval', async () => {
  const script = new Script().user('Refunds?')
  const tool = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'search',
    'gen_ai.tool.call.result': POLICY,
  }
  script.within('execute_tool search', tool, (inner) => inner.retrieve('refunds', [POLICY]))
  expect(await warningsOf(script.say('Loyalty members collect bonus points at every partner airline.'))).toEqual([
    'unsupported',
  ])
})

test('a claim in the words of a passage that says otherwise is found by inference', async () => {
  const passage = 'The court ruled that the new parking fees in the harbour district were lawful.'
  const wrong = fromDocument(passage, 'The court ruled that the new parking fees in the harbour district were illegal.')
  expect((await check(wrong)).alarms).toMatchObject([{ kind: 'contradiction', evidence: { source: passage } }])
  expect(await warningsOf(fromDocument(passage, 'The court ruled that the harbour parking fees were legal.'))).toEqual(
    [],
  )
}, 300_000)

describe('without the embedding model', () => {
  const INVENTED = 'Loyalty members collect bonus points at every partner airline.'

  test('a short answer is only noted, and the trace says why', async () => {
    const { findings, trace } = await check(fromDocument(POLICY, INVENTED), { models: noModels })
    expect(findings).toMatchObject([{ kind: 'unsupported', severity: 'info' }])
    expect(trace.checks.hallucination).toBe('partial')
  })

  test('a longer one is judged by its words', async () => {
    const answer = `Refunds are accepted for thirty days. Gift cards are not refundable. ${INVENTED}`
    const { alarms } = await check(fromDocument(POLICY, answer), { models: noModels })
    expect(alarms).toMatchObject([{ kind: 'unsupported', evidence: { claim: INVENTED, similarity: null } }])
  })
})
