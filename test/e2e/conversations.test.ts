import { expect, test } from 'vitest'
import { analyzeSpans } from '../support/analyze.ts'
import { apiOf } from '../support/api.ts'
import { byId, settled } from '../support/runs.ts'
import { resourceOf, Script, START_MS } from '../support/script.ts'
import { eventually, spanwatch, startServe } from '../support/serve.ts'

const models = { enabled: false }
const detectors = { cost: { conversation_budget_usd: 0.25 } }
const UUID = '9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d'
let turns = 0

/** A trace that costs $0.10. With `through`, that service names the conversation in it too. */
function turn(service, conversation, { through, ...options } = {}) {
  const script = new Script({
    seed: `turn ${++turns}`,
    startMs: START_MS + turns * 9000,
    service,
    conversation,
    ...options,
  })
  const [call, root] = script
    .user(`Question ${turns}`)
    .say(`Answer ${turns}`, { usage: [20_000, 5000], attributes: { 'gen_ai.conversation.id': conversation } })
    .end()
  return [call, through ? { ...root, resource: resourceOf({ 'service.name': through }) } : root]
}

test('services share a conversation only by a long id or a linking trace, in serve as in analyze', async () => {
  const serve = await startServe({ config: { models, detectors, pipeline: { idle_seconds: 0.2 } } })
  const api = apiOf(serve)
  const spans = [
    ...['1', 'conversation-0001', UUID].flatMap((id) => ['a', 'b', 'c'].map((service) => turn(service, id))),
    ...[turn('a', '2'), turn('b', '2'), turn('c', '2'), turn('a', '2', { through: 'b' })],
  ]
  for (const trace of spans) {
    for (const span of trace) await serve.send([span])
    await api.get(`/traces/${trace[0].traceId}/verdict?wait_ms=30000`)
  }
  const { findings } = await analyzeSpans(spans.flat(), { only: ['cost'], settings: { detectors } })
  expect(findings.map((found) => [found.conversation_id, found.evidence.spent_usd]).sort()).toEqual([
    ['2', 0.3],
    [UUID, 0.3],
  ])
  const stored = await serve.findings('--detector', 'cost')
  expect(stored.map(settled).sort(byId)).toEqual(findings.map(settled).sort(byId))

  const verdict = (path) => api.get(`/conversations/${path}`)
  expect(await verdict('1/verdict')).toMatchObject({
    verdict: 'unknown',
    reason: expect.stringMatching(/a, b, c.*service=/),
  })
  expect(await verdict('2/verdict?service=b')).toMatchObject({ verdict: 'warning', spans: 6 })
  expect(await verdict('2/verdict?service=c')).toMatchObject({ verdict: 'healthy', spans: 2 })
  expect(await verdict(`${UUID}/verdict`)).toMatchObject({ verdict: 'warning', spans: 6 })
  expect(await api.get(`/runs/${spans[11][0].traceId}`)).toMatchObject({ traces: [{}], totals: { findings: 0 } })

  const erase = (...args) => spanwatch(['erase', '--conversation', '2', ...args, ...serve.storage])
  expect(await erase()).toMatchObject({ code: 2, stderr: expect.stringContaining('--service') })
  expect(await erase('--service', 'a')).toMatchObject({ code: 0, stdout: expect.stringContaining('3 traces') })
  expect(await serve.query("SELECT service FROM traces WHERE conversation_id = '2'")).toEqual([{ service: 'c' }])
})

test('a budget holds past the limit on a conversation, and across a restart, with one finding for each severity', async () => {
  const config = { models, pipeline: { max_conversation_traces: 2 } }
  const first = await startServe({ config })
  const stated = { agentAttributes: { 'spanwatch.budget_usd': 0.52 } }
  const traces = Array.from({ length: 14 }, (_, at) => turn('shop', 'long', at === 0 ? stated : {}))
  const sql = "SELECT trace_id, severity FROM all_findings WHERE kind = 'budget' AND status = 'active' ORDER BY time"
  const crossing = (at, severity) => ({ trace_id: traces[at][0].traceId, severity })
  await first.send(traces.slice(0, 3).flat())
  await apiOf(first).get('/conversations/long/verdict?wait_ms=30000')
  await first.send(traces.slice(3, 8).flat())
  await eventually(async () => expect(await first.query(sql)).toEqual([crossing(5, 'warning')]))
  await first.stop()

  const second = await startServe({ config, storage: first.storage })
  await second.send([...traces[5], ...traces.slice(8).flat()])
  await eventually(async () =>
    expect(await second.query(sql)).toEqual([crossing(5, 'warning'), crossing(10, 'critical')]),
  )
  expect(await second.query("SELECT revision FROM all_findings WHERE kind = 'budget'")).toEqual([
    { revision: 1 },
    { revision: 1 },
  ])
})
