import fc from 'fast-check'
import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'
import { createCatalog } from '../../models/catalog.ts'
import { optionsSchema } from './options.ts'
import { StateWatch } from './state-watch.ts'

const stateOf = (state: unknown) => ({ 'spanwatch.state': JSON.stringify(state) })
const check = (script: Script, state_corruption = {}) =>
  analyzeSpans(script.end(), { only: ['state_corruption'], settings: { detectors: { state_corruption } } })

function through(states: unknown[], script = new Script()): Script {
  for (const state of states) script.span('node', stateOf(state))
  return script
}

const alternating = (name: string, a: unknown, b: unknown, count = 8) =>
  Array.from({ length: count }, (_, index) => ({ [name]: index % 2 === 0 ? a : b }))
const guest = { name: 'Ada', email: 'ada@example.com', room: 12, nights: 2 }

test.each([
  ['a nested number turns to text', [{ order: { total: 5 } }, { order: { total: '5' } }], 'type_drift'],
  ['an object turns to text', [{ guest }, { guest: '[object Object]' }], 'type_drift'],
  ['a wrapper appears', [guest, [{ json: { ...guest, room: 'twelve' }, pairedItem: 0 }]], 'type_drift'],
  ['an object turns null', [{ guest }, { guest: null }], 'nullification'],
  ['zero turns null', [{ balance: 0 }, { balance: null }], 'nullification'],
  ['nested fields vanish', [{ guest }, { guest: { name: 'Ada' } }], 'missing_fields'],
  ['an object vanishes', [{ guest, id: 1 }, { id: 1 }], 'missing_fields'],
  ['all is wiped', [guest, {}], 'missing_fields'],
  ['a price in a list', [{ items: [{ unitPrice: 3 }, { unitPrice: -3 }] }], 'bounds'],
  ['an age', [{ patient_age: -1 }], 'bounds'],
  ['times in two zones', [{ startTime: '2026-01-01T10:00Z', endTime: '2026-01-01T11:00+02:00' }], 'cross_field'],
  ['a minimum over its maximum', [{ filter: { price_min: 90, price_max: 50 } }], 'cross_field'],
  ['a stay', [{ check_in: '2026-05-09', check_out: '2026-05-02' }], 'cross_field'],
  ['five reversals', alternating('owner', 'sales', 'support', 7), 'velocity'],
])('%s', async (_, states, kind) => {
  expect((await check(through(states))).findings).toMatchObject([{ kind, severity: 'warning' }])
})

test.each([
  ['a boolean changes type', [{ done: false }, { done: 'yes' }]],
  [
    'placeholders are filled',
    [
      { plan: null, total: '' },
      { plan: ['a'], total: 3 },
    ],
  ],
  ['an error is cleared', [{ last_error: 'timeout' }, { last_error: null }]],
  ['a slot holds another result', [{ tool_result: 4 }, { tool_result: 'four' }]],
  ['two fields vanish', [guest, { name: 'Ada', room: 12 }]],
  ['a wrapper goes', [{ json: guest }, guest]],
  ['a map of ids drains', [{ jobs: { j1: 'a', j2: 'b', j3: 'c', j4: 'd' } }, { jobs: { j4: 'd' } }]],
  ['a cart is emptied', [{ cart: { fig: 1, pear: 2, plum: 1 } }, { cart: {} }]],
  [
    'another object follows',
    [
      { ...guest, id: 1 },
      { id: 1, subject: 'Hi', to: 'x', sent: true },
    ],
  ],
  ['ages of things', [{ max_age: 3600, age_days: 400, cache: { age: 900 }, page: 200 }]],
  ['prices below zero by design', [{ price_change: -2, lines: [{ type: 'discount', price: -5 }] }]],
  ['pairs with no order', [{ start_balance: 9, end_balance: 2, tokens_in: 9, tokens_out: 2 }]],
  ['limits that are unset', [{ min_size: 5, max_size: 0, start_time: 1700, end_time: -1 }]],
  ['a time within its last day', [{ start: '2026-03-01T10:00:00Z', end: '2026-03-01' }]],
  ['four reversals', alternating('owner', 'sales', 'support', 6)],
  ['routing', alternating('next', 'tools', 'model')],
  ['versions', alternating('version', 1, 2)],
  ['a noisy number', [5, 9, 4, 8, 3, 7, 2, 6].map((queue) => ({ queue }))],
  [
    'another language',
    [
      { größe: 3, 名前: '花子' },
      { größe: 4, 名前: '太郎' },
    ],
  ],
])('no alarm when %s', async (_, states) => {
  const { alarms, trace } = await check(through(states))
  expect([alarms, trace.checks.state_corruption]).toEqual([[], 'checked'])
})

test('a fault that lasts is one finding, with the values', async () => {
  const script = through([{ age: 30 }, { age: 300 }, { age: 300 }, { age: 301 }])
  expect((await check(script)).findings).toMatchObject([
    { count: 3, span_id: script.spans[1].spanId, evidence: { fields: [{ field: 'age', value: 300, max: 150 }] } },
  ])
})

test("the user's own rules", async () => {
  const { findings } = await check(through([{ age: 400, order: { qty: 0, paid: 9, total: 5 }, raw: { price: -1 } }]), {
    bounds: [
      { field: 'order.qty', min: 1 },
      { field: 'age', max: 5000 },
    ],
    cross_field: [{ field: 'paid', must_be: '<=', other: 'total' }],
    ignore_fields: ['raw'],
  })
  expect(findings.map(({ message }) => message).sort()).toEqual([
    'In the state after `node`, order.paid is 9, and must be <= total, which is 5.',
    'In the state after `node`, order.qty is 0, below its minimum of 1.',
  ])
})

test('a state is followed from agent to agent, and not into an agent with a state of its own', async () => {
  const handedOn = new Script()
    .agent('planner', () => {}, stateOf(guest))
    .agent('booker', () => {}, stateOf({ ...guest, email: null }))
  expect((await check(handedOn)).findings).toMatchObject([{ kind: 'nullification', agent: 'booker' }])
  const nested = through([guest]).agent('helper', (helper) => through([{ name: 7 }], helper))
  expect((await check(through([guest], nested))).findings).toEqual([])
})

test('a new turn may start afresh', async () => {
  const script = through([guest], new Script({ conversation: 'c' })).nextTrace()
  expect((await check(through([{ name: 'Ada' }], script))).alarms).toEqual([])
})

function kindsAfter(updates: unknown[], isPartial: boolean): string[] {
  const kinds: string[] = []
  const watch = new StateWatch({
    options: optionsSchema.parse({}),
    history: { operations: [], steps: [] },
    agent: {},
    catalog: createCatalog(),
    report: ({ kind }) => kinds.push(kind),
    retract() {},
    checked() {},
    skipped() {},
  })
  for (const update of updates) watch.observe({ traceId: 't', spanId: 's', name: 'node' }, update, isPartial)
  return kinds
}

test('a partial update is no loss, and is checked against the rest', () => {
  expect(kindsAfter([{ ...guest, messages: [] }, { nights: 3 }, { messages: { role: 'ai' } }], true)).toEqual([])
  expect(kindsAfter([guest, { nights: 3 }, { room: 'none' }], true)).toEqual(['type_drift'])
  expect(kindsAfter([{ start: '2026-03-05' }, { end: '2026-03-01' }], true)).toEqual(['cross_field'])
})

test('any JSON can be read, and a state that does not change raises nothing about change', () => {
  const key = fc.constantFrom('', 'json', 'data', 'a', 'a.a', '__proto__', 'start', 'end')
  const state = fc.oneof(fc.jsonValue(), fc.object({ key, maxDepth: 4, values: [fc.integer(), fc.constant(null)] }))
  const property = fc.property(state, state, (first, second) => {
    kindsAfter([first, second], false)
    expect(kindsAfter([first, first], false).filter((kind) => kind !== 'cross_field')).toEqual([])
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test('a list that is appended to itself, and not one that grows or doubles once', async () => {
  const kindsFor = async (...lists) =>
    (await check(through(lists.map((notes) => ({ notes }))))).alarms.map(({ kind }) => kind)
  expect(await kindsFor(['a'], ['a', 'a', 'b'], ['a', 'a', 'b', 'a', 'a', 'b', 'c'])).toEqual(['duplication'])
  expect(await kindsFor(['ok'], ['ok', 'ok'], ['ok', 'ok', 'ok'], ['ok', 'ok', 'ok', 'no'])).toEqual([])
  expect(await kindsFor([1, 2, 3], [1, 2, 3, 4, 5, 6])).toEqual([])
})
