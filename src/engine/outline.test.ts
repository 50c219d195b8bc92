import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { analyzeSpans, noModels, setupFor } from '../../test/support/analyze.ts'
import { attributes, makeSpan, resourceOf, Script } from '../../test/support/script.ts'
import { Engine } from './engine.ts'

const OPTIONS = { only: ['loop'], models: noModels }
const check = (spans, settings) => analyzeSpans(spans, { ...OPTIONS, settings })
const traceOf = async (spans, settings) => (await check(spans, settings)).trace

function looping(options) {
  const script = new Script(options).user('Where is order A-1?')
  for (let count = 0; count < 5; count++) script.call('search', { id: 'A-1' }, 'No results.')
  return script
}

describe('dimensions', () => {
  it('come from the resource, any span and the settings, and reach the findings', async () => {
    const spans = looping({
      system: 'Be brief.',
      resource: { 'service.version': 2, 'deployment.environment': 'prod', 'user.id': 'nobody' },
      agentAttributes: { 'user.id': 'ada', 'app.org': 'acme', 'tenant.id': 'other', metadata: '{"plan":"pro"}' },
    }).end()
    const { trace, findings } = await check(spans, {
      mapping: { dimensions: { tenant: 'app.org', plan: 'metadata.plan' } },
    })
    const prompt = expect.stringMatching(/^[\da-f]{12}$/)
    const wanted = {
      version: '2',
      environment: 'prod',
      model: 'gpt-4o',
      prompt,
      user: 'ada',
      tenant: 'acme',
      plan: 'pro',
    }
    expect(trace.dimensions).toEqual(wanted)
    expect(findings.map(({ dimensions }) => dimensions)).toEqual([trace.dimensions])
  })

  it("take the agent's version, and the user from the gateway in front of it", async () => {
    const script = new Script({ resource: { 'service.version': 'agent-2' } }).user('Hi').say('Hello.')
    const [call, agent] = script.end()
    const gateway = makeSpan({
      traceId: script.traceId,
      resource: resourceOf({ 'service.name': 'gateway', 'service.version': 'gateway-9' }),
      attributes: attributes({ 'enduser.id': 'ada' }),
      startNs: agent.startNs - 1n,
    })
    const spans = [call, { ...agent, parentSpanId: gateway.spanId }, gateway]
    expect((await traceOf(spans)).dimensions).toMatchObject({ version: 'agent-2', user: 'ada' })
  })

  it('name the model that did the work, and one prompt whatever the date in it', async () => {
    const run = (system) =>
      new Script({ system })
        .user('Hi')
        .say('safe', { model: 'a-guard', usage: [20, 1] })
        .say('Hello.', { model: 'main', usage: [900, 9] })
        .end()
    const prompts = [
      'Today is 2026-12-01. Wait 30 s.',
      'Today is 2026-12-02. Wait 30 s.',
      'Today is 2026-12-02. Wait 60 s.',
    ]
    const [first, nextDay, changed] = await Promise.all(
      prompts.map(async (text) => (await traceOf(run(text))).dimensions),
    )
    expect(first.model).toBe('main')
    expect(nextDay).toEqual(first)
    expect(changed.prompt).not.toBe(first.prompt)
  })

  it('keep long values apart, within a bound', async () => {
    const userOf = async (id) =>
      (await traceOf(new Script({ agentAttributes: { 'user.id': 'x'.repeat(9000) + id } }).say('Hi').end())).dimensions
        .user
    expect(await userOf('a')).toHaveLength(200)
    expect(await userOf('a')).not.toBe(await userOf('b'))
  })
})

it.each([
  ['open', () => new Script().user('Hi').say('Hello.').spans],
  ['answered', () => new Script().user('Hi').call('a', {}, '', { error: 'Down' }).say('It is down.').end()],
  ['answered', () => new Script().user('Hi').call('final_answer', { answer: '4' }, '4').end()],
  ['unanswered', () => looping().end()],
  ['failed', () => new Script().user('Hi').say('', { error: 'Overloaded' }).end()],
  [
    'truncated',
    () =>
      new Script()
        .say('A', { attributes: { 'gen_ai.response.finish_reasons': ['length'], 'gen_ai.output.messages': undefined } })
        .end(),
  ],
  ['unknown', () => new Script({ content: false }).user('Hi').say('Hello.').end()],
])('a run can end %s', async (ending, spans) => {
  expect((await traceOf(spans())).ending).toBe(ending)
})

it("shows each turn's own message, short and without secrets", async () => {
  const key = `ghp_${'aB3dE6gH9'.repeat(4)}`
  const script = new Script({ conversation: 'chat' })
    .user('<system-reminder>Be kind.</system-reminder>\nFirst\nquestion')
    .say('A.')
  const spans = script
    .nextTrace()
    .user(`${'word '.repeat(36)}key ${key} ${'more '.repeat(9000)}`)
    .say('B.')
    .end()
  const [first, second] = (await check(spans)).traces.map(({ first_message }) => first_message)
  expect(first).toBe('First question')
  expect(second).toBe(`${'word '.repeat(36)}key [secret] more m…`)
})

it('counts steps and tool errors, with or without spans for the tools', async () => {
  for (const toolSpans of [true, false]) {
    const script = new Script({ toolSpans })
      .user('Hi')
      .call('pay', {}, undefined, { error: 'Error: connection refused' })
    const spans = script.call('pay', {}, 'Paid.').retrieve('terms', ['None.']).say('Done.').end()
    expect(await traceOf(spans)).toMatchObject({ steps: 4, tool_calls: 2, tool_errors: 1 })
  }
})

it('ends with the same summaries, findings and calls, in whatever order and batches the spans come', () => {
  const script = looping({ system: 'Be brief.', conversation: 'chat', agentAttributes: { 'user.id': 'ada' } })
    .within('wrapper', { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'alias' }, (inner) =>
      inner.call('pay', {}, '', { error: 'Down' }),
    )
    .agent('helper', (helper) => helper.user('Look.').say('Nothing.', { model: 'small' }))
  const spans = script.say('Sorry.').nextTrace().user('Again?').call('pay', {}, 'Paid.').say('Done.').end()
  const { mapper, plan, services } = setupFor(OPTIONS)
  const play = (batches) => {
    const engine = new Engine(plan, services)
    const [traces, findings, calls] = [{}, {}, {}]
    for (const batch of batches) {
      for (const span of batch) engine.add(mapper(span, []))
      for (const run of engine.takeChanged()) {
        run.checkText()
        const { summaries, changes } = run.report()
        for (const { finding } of changes)
          findings[finding.id] = finding.status === 'active' ? finding.dimensions : undefined
        for (const summary of summaries) {
          traces[summary.trace_id] = { ...summary, checks: undefined, check_notes: undefined }
          for (const { records, ...call } of run.takeCalls(summary.trace_id)) calls[call.span_id] = call
        }
      }
    }
    return { traces, findings, calls }
  }
  const whole = play([spans])
  expect(Object.values(whole.findings)).toMatchObject([{ user: 'ada' }])
  expect(Object.values(whole.calls).filter(({ kind }) => kind === 'none')).toHaveLength(1)
  fc.assert(
    fc.property(fc.shuffledSubarray(spans, { minLength: spans.length }), (shuffled) => {
      expect(play(shuffled.map((span) => [span]))).toEqual(whole)
    }),
    { seed: 1, numRuns: 60 },
  )
})
