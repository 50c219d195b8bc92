import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { analyzeBatches, analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { each, loopsIn, page, range, repeated } from '../../../test/support/loops.ts'
import { Script } from '../../../test/support/script.ts'

const ONLY_TEXT = { only: ['loop'], models: noModels }

function spinning(times, options) {
  const script = repeated(3, (s, i) => s.call('read_file', { path: `${i}` }, page(i * 9, 9)), {
    usage: [1000, 100],
    ...options,
  })
  for (const _ of range(times)) script.call('search_orders', { q: 'late' }, 'Order 7 is late.')
  return script
}

describe('a finding', () => {
  it('is there at the third result, with no root and no further step', async () => {
    const { spans } = spinning(3)
    expect(await loopsIn(spans.slice(0, -1))).toEqual([])
    expect(await loopsIn(spans)).toMatchObject([
      { severity: 'warning', confidence: 0.8, count: 3, span_id: spans.at(-1).spanId },
    ])
  })

  it('keeps its id and span as it grows critical, and counts waste from the first repeat', async () => {
    const [early] = await loopsIn(spinning(3).spans)
    const script = spinning(6)
    const modelSpans = script.spans.filter(({ name }) => name.startsWith('chat'))
    const [late, ...others] = await loopsIn(script)
    expect(others).toEqual([])
    expect(late).toMatchObject({
      id: early.id,
      span_id: early.span_id,
      severity: 'critical',
      message: 'Same call and same result 6 times since step 4.',
      subject: 'search_orders',
      count: 6,
      wasted_tokens: 5 * 1100,
      evidence: {
        period: 1,
        span_ids: modelSpans.slice(3).map(({ spanId }) => spanId),
        sample: 'search_orders {"q":"late"} → Order 7 is late.',
      },
    })
    expect(late.wasted_usd).toBeCloseTo(5 * (1000 * 2.5e-6 + 100 * 1e-5))
  })

  it('has no dollars where the price is unknown', async () => {
    expect(await loopsIn(spinning(3, { model: 'house-model' }))).toMatchObject([
      { wasted_tokens: 2200, wasted_usd: null },
    ])
  })

  it('has bounded evidence', async () => {
    const [{ count, evidence }] = await loopsIn(
      repeated(300, (s) => s.call('get', {}, 'x'.repeat(5000)), { resend: false }),
    )
    expect(count).toBe(300)
    expect(JSON.stringify(evidence).length).toBeLessThan(1500)
  })

  it('is one for each loop where real work lies between', async () => {
    const script = spinning(3).call('edit_file', { path: 'a' }, 'ok')
    for (const _ of range(3)) script.call('get_rate', {}, '4.1')
    expect((await loopsIn(script)).map(({ subject }) => subject)).toEqual(['search_orders', 'get_rate'])
  })

  it('is one for each of two agents that loop at the same time', async () => {
    const script = each(['north', 'south'], (s, name) =>
      s.agent(name, (a) => range(3).map(() => a.call('get', {}, 'x'))).wait(-6000),
    )
    expect((await loopsIn(script)).map(({ agent }) => agent).sort()).toEqual(['north', 'south'])
  })

  it('names a delegation while nested agents are all still running', async () => {
    const script = new Script().user('Help.')
    const passOn = (depth) =>
      script.agent(`desk${depth % 2}`, (a) => {
        a.calls([{ name: `delegate_to_desk${(depth + 1) % 2}`, args: { task: 'Help.' }, ran: false }])
        if (depth < 3) passOn(depth + 1)
      })
    passOn(0)
    const whileRunning = script.spans.filter(({ name }) => name.startsWith('chat'))
    expect(await loopsIn(whileRunning)).toMatchObject([{ kind: 'delegation', span_id: whileRunning[3].spanId }])
  })

  it('is the same whatever the order and batching of the spans', async () => {
    const script = spinning(4, { conversation: 'c' }).nextTrace()
    for (const i of range(6)) script.agent(`desk${i % 2}`, (a) => a.say(`That is a matter for desk ${(i + 1) % 2}.`))
    const spans = script.end()
    const expected = (await analyzeSpans(spans, ONLY_TEXT)).findings
    expect(expected.map(({ kind }) => kind)).toEqual(['spinning', 'delegation'])
    const shuffled = fc.shuffledSubarray([...spans, ...spans], { minLength: 2 * spans.length })
    const sameFindings = fc.asyncProperty(shuffled, async (order) => {
      const { findings } = await analyzeBatches(
        order.map((span) => ({ spans: [span], logs: [] })),
        ONLY_TEXT,
      )
      expect(findings).toEqual(expected)
    })
    await fc.assert(sameFindings, { seed: 1, numRuns: 10 })
  })
})

describe('weak or missing evidence', () => {
  it('only notes a test that fails alike through many edits', async () => {
    const script = repeated(6, (s, i) => s.call('edit_file', { change: i }, 'ok').call('run_tests', {}, '1 failed'))
    expect((await analyzeSpans(script.end(), ONLY_TEXT)).findings).toMatchObject([{ severity: 'info', count: 6 }])
  })

  it('does not call a run checked when it had no content', async () => {
    const { trace } = await analyzeSpans(spinning(3, { content: false }).end(), ONLY_TEXT)
    expect(trace.checks.loop).toBe('no_data')
  })
})

describe('settings', () => {
  const withLoop = (loop) => ({ settings: { detectors: { loop } } })

  it('move the threshold', async () => {
    expect(await loopsIn(spinning(3), withLoop({ repeats: 4 }))).toEqual([])
    expect(await loopsIn(spinning(2), withLoop({ repeats: 2 }))).toHaveLength(1)
  })

  it('exempt a tool', async () => {
    expect(await loopsIn(spinning(9), withLoop({ ignore_tools: ['search_orders'] }))).toEqual([])
  })
})
