import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { z } from 'zod'
import { analyzeSpans, noModels, setupFor } from '../../test/support/analyze.ts'
import { feed } from '../../test/support/feed.ts'
import { Script, START_MS } from '../../test/support/script.ts'

const detectorWith = (...checks) => ({
  name: 'mine',
  description: '',
  needs: 'steps',
  kinds: { seen: { description: '', advice: '' } },
  options: z.strictObject({}),
  checks,
})
const optionsFor = (...checks) => ({ detectors: [detectorWith(...checks)], only: ['mine'], models: noModels })
const seen = (at, message) => ({ kind: 'seen', severity: 'info', confidence: 1, onset: at, at, message, evidence: {} })

describe('run scope', () => {
  const team = () =>
    new Script({ agent: 'lead' })
      .user('Plan the trip.')
      .call('calendar', {}, 'free')
      .agent('flights', (sub) => sub.user('Find a flight.').within('node', {}, (s) => s.call('fares', {}, '90')))
      .agent('hotels', (sub) => sub.user('Find a room.').call('rooms', {}, '70'))
      .say('It comes to 160.')
      .end()
  const listsSteps = {
    scope: 'run',
    tier: 'text',
    start(context) {
      const lines = []
      return {
        onStep(step, agent) {
          lines.push(`${agent.name}: ${step.calls[0]?.name ?? step.text}`)
          context.report({ ...seen((context.history.steps[0] ?? step).first, lines.join('; ')), at: step.last })
        },
      }
    },
  }
  const STEPS = 'lead: calendar; flights: fares; hotels: rooms; lead: It comes to 160.'

  test("gets every agent's steps, each with its agent", async () => {
    const { findings, trace } = await analyzeSpans(team(), optionsFor(listsSteps))
    expect([findings.map(({ message }) => message), trace.checks.mine]).toEqual([[STEPS], 'checked'])
  })

  test("reads a sub-agent's task as agent scope does", async () => {
    const authors = []
    const start = ({ annotations }) => ({ onStep: (step) => authors.push(annotations.inputs(step)[0]?.author) })
    const tool = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'research' }
    const script = new Script().within('research', tool, (s) => s.agent('helper', (a) => a.user('Look.').say('Found.')))
    await analyzeSpans(script.end(), optionsFor({ scope: 'run', tier: 'text', start }))
    expect(authors[0]).toBe('agent')
  })

  test('a step given for an operation is named as the fault', async () => {
    const start = (context) => ({ onStep: (step) => context.report(seen(step, '')) })
    await expect(analyzeSpans(team(), optionsFor({ scope: 'run', tier: 'text', start }))).rejects.toThrow(
      'give `step.first` or `step.last`',
    )
  })

  test('gets the same steps whatever the order of the spans', async () => {
    const spans = team()
    const setup = setupFor(optionsFor(listsSteps))
    const orders = fc.sample(fc.shuffledSubarray(spans, { minLength: spans.length }), { seed: 1, numRuns: 30 })
    for (const order of [spans, ...orders]) {
      const { active } = await feed(
        order.map((span) => [span]),
        setup,
      )
      expect(active.map(({ message }) => message)).toEqual([STEPS])
    }
  })
})

test('any detector can follow a metric across the runs of a service', async () => {
  const check = {
    scope: 'service',
    on: 'series',
    follows: (metric) => metric === 'refunds',
    check: (_, runs, { report }) => report(seen(runs.at(-1).operation, runs.map(({ value }) => value).join())),
  }
  const runs = [3, 1, 2].map((n) =>
    new Script({ seed: `run ${n}`, startMs: START_MS + n * 60_000 })
      .span('count', { 'spanwatch.metric.refunds': n, 'spanwatch.metric.other': 9 })
      .end(),
  )
  const { findings } = await analyzeSpans(runs.flat(), optionsFor(check))
  expect(findings).toMatchObject([{ message: '1,2,3', evidence: { over: 'service', metric: 'refunds' } }])
})

describe('a check that could never work is refused when it loads', () => {
  const load =
    (start, tier = 'text') =>
    () =>
      setupFor(optionsFor({ scope: 'agent', tier, start }))

  test.each([
    [() => undefined, 'returns no processor'],
    [async () => ({ onStep() {} }), 'has an async `start`'],
    [() => ({ onSteps() {} }), 'has `onSteps`, which is never called. Name it `onStep`'],
    [(c) => ({ kind: c.annotations.text('a'), onSteps() {} }), 'Name it `onStep`'],
    [() => ({ handle() {} }), 'has none of onOperation, onStep, onAgentEnd'],
    [() => ({ async onStep() {} }), "Give it `tier: 'model'`"],
  ])('%s', (start, cause) => {
    expect(load(start)).toThrow(cause)
  })

  test.each([
    ['a model check may wait', () => ({ async onStep() {} }), 'model'],
    ['a check may stand aside', () => ({}), 'text'],
    ['a check may use its models to start', ({ models }) => ({ name: models.embeddingModel, onStep() {} }), 'model'],
  ])('%s', (_, start, tier) => {
    expect(load(start, tier)).not.toThrow()
  })
})
