import { expect, test } from 'vitest'
import { apiOf } from '../support/api.ts'
import { loopingRun } from '../support/runs.ts'
import { makeSpan, Script } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'

test('a verdict covers every acknowledged span, and the stream tells of each incident', async () => {
  const serve = await startServe({ config: { models: { enabled: false } } })
  const api = apiOf(serve)
  const conversation = 'chat/7 ü'
  const run = loopingRun(4, { conversation })
  const spans = run.end()
  const verdict = () => api.get(`/traces/${run.traceId.toUpperCase()}/verdict?wait_ms=30000`)
  const events = await api.listen('?severity=warning')
  const others = await api.listen('?service=another')

  expect(await verdict()).toMatchObject({ verdict: 'unknown', complete: true, spans: 0 })
  const verdicts = []
  for (const [index, span] of spans.entries()) {
    await serve.send([span])
    const answer = await verdict()
    expect(answer).toMatchObject({ complete: true, spans: index + 1 })
    verdicts.push(answer.verdict)
  }
  expect(verdicts.slice(0, 6)).toEqual(['healthy', 'healthy', 'healthy', 'healthy', 'healthy', 'warning'])
  expect(await api.get(`/conversations/${encodeURIComponent(conversation)}/verdict`)).toMatchObject({
    verdict: 'warning',
    findings: [{ detector: 'loop', count: 4 }],
  })
  expect(await api.get('/conversations/another/verdict')).toMatchObject({ verdict: 'unknown', findings: [] })

  // Without its third step, this run repeats itself. The late step disproves that.
  const late = new Script({ seed: 'late' })
  for (const step of ['test', 'test', 'edit', 'test'])
    late.tool(step === 'test' ? 'run_tests' : 'edit_file', { path: 'a.py' }, step === 'test' ? '1 failed' : 'Edited.')
  await serve.send(late.spans.toSpliced(2, 1))
  expect(await api.get(`/traces/${late.traceId}/verdict?wait_ms=30000`)).toMatchObject({ verdict: 'warning' })
  await serve.send([late.spans[2]])
  expect(await api.get(`/traces/${late.traceId}/verdict?wait_ms=30000`)).toMatchObject({ verdict: 'healthy' })
  await eventually(() =>
    expect(events.map(({ event, trace_id }) => [event, trace_id])).toEqual([
      ['finding', run.traceId],
      ['finding', late.traceId],
      ['retracted', late.traceId],
    ]),
  )
  expect(others).toEqual([])

  const plain = makeSpan({ name: 'GET /cart' })
  await serve.send([plain])
  expect(await api.get(`/traces/${plain.traceId}/verdict?wait_ms=30000`)).toMatchObject({
    verdict: 'unknown',
    reason: 'No detector could check its spans.',
  })
  expect(await api.send('/traces/7/verdict')).toMatchObject({ status: 400, json: { error: /32 hexadecimal/ } })
  expect(await serve.stop()).toBe(0)
})

test('a run that could not be checked for loops is unknown, and a verdict lists what was not checked', async () => {
  const serve = await startServe({ config: { models: { enabled: false } } })
  const verdictOn = async (run) => {
    await serve.send(run.end())
    return apiOf(serve).get(`/traces/${run.traceId}/verdict?wait_ms=30000`)
  }
  expect(await verdictOn(loopingRun(6, { seed: 'blind', content: false }))).toMatchObject({
    verdict: 'unknown',
    reason: expect.stringMatching(/^It could not be checked for loops\. .*not captured/),
    unchecked: { loop: expect.stringContaining('not captured') },
  })
  const { verdict, unchecked } = await verdictOn(new Script({ seed: 'sound' }).user('Hello.').say('Good morning.'))
  expect([verdict, unchecked.convergence, unchecked.runaway]).toEqual([
    'healthy',
    expect.stringMatching(/^It needs/),
    undefined,
  ])
})
