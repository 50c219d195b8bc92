import { readdirSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { analyzeSpans, kindsOf, noModels, setupFor } from '../../test/support/analyze.ts'
import { feed } from '../../test/support/feed.ts'
import { byId, healthyRun, loopingRun, settled } from '../../test/support/runs.ts'
import { Script } from '../../test/support/script.ts'
import { defineDetector } from '../detectors/detector.ts'
import { alertsAt } from '../findings/finding.ts'
import { readBatches } from '../otlp/files/read.ts'
import { packagePath } from '../support/paths.ts'
import { Engine } from './engine.ts'

const oneByOne = (spans) => spans.map((span) => [span])

async function spansOfCases() {
  const folder = packagePath('test/fixtures/cases/traces')
  const runs = []
  for (const file of readdirSync(folder)) {
    const spans = []
    for await (const batch of readBatches(`${folder}/${file}`, { onProblem() {} })) spans.push(...batch.spans)
    if (spans.length <= 60) runs.push(spans)
  }
  return runs
}

function tangledRun() {
  const script = new Script({
    conversation: 'c',
    usage: [900, 30],
    agentAttributes: { 'spanwatch.budget_usd': 0.01 },
  }).user('Go.')
  for (let round = 0; round < 3; round++) {
    script.within('node', {}, (s) => s.call('search', { q: 'x' }, 'None.'))
    script.agent('helper', (s) => s.user('Check.').call('ping', {}, undefined, { error: 'refused' }).say('Failed.'))
    if (round === 1) script.nextTrace()
  }
  return script.end()
}

test('shuffled, duplicated and re-batched spans give the same findings and summaries', async () => {
  const setup = setupFor()
  for (const spans of [tangledRun(), ...(await spansOfCases())]) {
    const whole = await feed([spans], setup)
    const deliveries = fc.tuple(
      fc.shuffledSubarray([...spans, ...spans.slice(0, 3)], { minLength: spans.length + Math.min(3, spans.length) }),
      fc.integer({ min: 1, max: 5 }),
    )
    for (const [order, size] of [[spans, 1], ...fc.sample(deliveries, { seed: 7, numRuns: 4 })]) {
      const batches = Array.from({ length: Math.ceil(order.length / size) }, (_, n) =>
        order.slice(n * size, (n + 1) * size),
      )
      const { active, summaries } = await feed(batches, setup)
      expect(active.map(settled).sort(byId)).toEqual(whole.active.map(settled).sort(byId))
      expect(summaries).toEqual(whole.summaries)
    }
  }
  expect(setup.errors).toEqual([])
})

describe('one incident is one finding', () => {
  test('that grows under a rising revision, and alerts once', async () => {
    const spans = loopingRun(7).end()
    const { changes, latest } = await feed(oneByOne(spans))
    expect(latest).toMatchObject([
      { detector: 'loop', count: 7, severity: 'critical', agent: 'agent', span_id: spans[5].spanId },
    ])
    expect(changes.map(({ finding }) => finding.revision)).toEqual(changes.map((_, index) => index + 1))
    expect(changes.filter((change) => alertsAt('warning', change))).toMatchObject([{ change: 'new' }])
    expect(changes.filter((change) => alertsAt('critical', change))).toMatchObject([{ change: 'escalated' }])
  })

  test('that is superseded, with no second alert, when a late span moves its start', async () => {
    const spans = loopingRun(4).spans
    const { changes, latest } = await feed([spans.slice(2), spans.slice(0, 2)])
    expect(latest).toMatchObject([
      { status: 'superseded', superseded_by: latest[1].id },
      { status: 'active', count: 4 },
    ])
    expect(changes.filter((change) => alertsAt('warning', change))).toHaveLength(1)
  })

  test('that is retracted when late spans disprove it', async () => {
    const script = new Script()
    for (const state of ['idle', 'busy', 'idle', 'full', 'idle'])
      script.span('step', { 'spanwatch.state': JSON.stringify({ state }) })
    const flat = defineDetector({
      name: 'flat',
      description: 'One state three times running.',
      needs: 'states',
      kinds: { flat: { description: '', advice: '' } },
      options: z.strictObject({}),
      checks: [
        {
          scope: 'run',
          tier: 'text',
          start: ({ history, report }) => ({
            onOperation(at) {
              const last = [...history.operations.slice(-2), at]
              if (last.length === 3 && new Set(last.map((each) => each.signals.state.value.state)).size === 1)
                report({
                  kind: 'flat',
                  severity: 'warning',
                  confidence: 1,
                  onset: last[0],
                  at,
                  message: 'Flat.',
                  evidence: {},
                })
            },
          }),
        },
      ],
    })
    const [a, b, c, d, e] = script.spans
    const { changes } = await feed(
      [
        [a, c, e],
        [b, d],
      ],
      setupFor({ detectors: [flat], only: ['flat'] }),
    )
    expect(changes.map((change) => [change.change, alertsAt('warning', change)])).toEqual([
      ['new', true],
      ['retracted', true],
    ])
  })
})

describe('each trace says what was checked', () => {
  test('and why not', async () => {
    const settings = { detectors: { cost: { enabled: false } } }
    const { trace } = await analyzeSpans(healthyRun().end(), { models: noModels, settings })
    expect(trace.checks).toMatchObject({
      context_overflow: 'checked',
      cost: 'disabled',
      convergence: 'no_data',
      loop: 'partial',
    })
    expect(trace.check_notes.loop).toContain('models.enabled')
  })

  test('also while model checks lag', async () => {
    const setup = setupFor({ only: ['loop'] })
    const engine = new Engine(setup.plan, setup.services)
    for (const span of healthyRun().end()) engine.add(setup.mapper(span, []))
    const [run] = engine.takeChanged()
    run.checkText()
    expect(run.report().summaries[0].checks.loop).toBe('pending')
    await run.checkModels()
    expect(run.report().summaries[0].checks.loop).toBe('checked')
  })

  test.each(['text', 'model'])('and a %s check that throws is reported, and stops no other', async (tier) => {
    const fail = () => {
      throw new Error('out of order')
    }
    const broken = defineDetector({
      name: 'broken',
      description: '',
      needs: 'steps',
      kinds: { any: { description: '', advice: '' } },
      options: z.strictObject({}),
      checks: [{ scope: 'agent', tier, start: () => ({ onStep: tier === 'text' ? fail : async () => fail() }) }],
    })
    const thrown = []
    const { trace, alarms } = await analyzeSpans(loopingRun().end(), {
      detectors: [broken],
      onDetectorError: (name) => thrown.push(name),
    })
    expect(kindsOf(alarms)).toEqual(['loop/spinning'])
    expect(thrown).toEqual(['broken', 'broken', 'broken'])
    expect([trace.checks.broken, trace.check_notes.broken]).toEqual(['error', 'The detector failed: out of order'])
  })
})

test("an agent's override applies once its span names it", async () => {
  const settings = { overrides: [{ agent: 'poller', detectors: { loop: { enabled: false } } }] }
  const setup = setupFor({ settings, models: noModels })
  expect((await feed(oneByOne(loopingRun(3, { agent: 'poller' }).end()), setup)).active).toEqual([])
  expect(kindsOf((await feed(oneByOne(loopingRun(3).end()), setup)).active)).toEqual(['loop/spinning'])
})

test('input that does not fit in memory gives the same results through temporary files', async () => {
  const spans = [tangledRun(), ...(await spansOfCases())].flat().sort((a, b) => a.spanId.localeCompare(b.spanId))
  const [inMemory, spilled] = await Promise.all(
    [undefined, 20_000].map((memoryBytes) => analyzeSpans(spans, { models: noModels, memoryBytes })),
  )
  expect(inMemory.findings.length).toBeGreaterThan(20)
  expect(spilled.findings.sort(byId)).toEqual(inMemory.findings.sort(byId))
  expect(spilled.traces).toHaveLength(inMemory.traces.length)
})
