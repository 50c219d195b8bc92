import { expect, test } from 'vitest'
import { apiOf } from '../support/api.ts'
import { Script } from '../support/script.ts'
import { startServe } from '../support/serve.ts'

const REFUND = { order_id: 'A-1042', amount: 59 }
const refund = { tool: 'issue_refund', arguments: REFUND }
const config = { models: { enabled: false } }
const paid = (seed) =>
  new Script({ seed }).user('Refund order A-1042.').call('issue_refund', REFUND, { status: 'refunded', id: 're_1' })

/** Adds a model call whose tools have not run, and gives the ids of its calls. */
function request(run, ...calls) {
  run.calls(calls.map(({ tool, arguments: args }) => ({ name: tool, args, ran: false })))
  return JSON.parse(run.spans.at(-1).attributes.get('gen_ai.output.messages'))[0].parts.map(({ id }) => id)
}

function asker(serve, headers) {
  const send = ({ traceId }, body) => apiOf(serve).send(`/traces/${traceId}/ask`, { method: 'POST', body, headers })
  return { send, ask: async (run, body) => (await send(run, { wait_ms: 30_000, ...body })).json }
}

test('serve refuses a second refund, also in one batch, before its spans come, and after a restart', async () => {
  const serve = await startServe({ config })
  const { ask } = asker(serve)
  const run = paid('again')
  const [call_id] = request(run, refund)
  // The exporter still holds the spans when the question comes.
  const answer = ask(run, { ...refund, call_id })
  await new Promise((resolve) => setTimeout(resolve, 300))
  await serve.send(run.spans)
  expect(await answer).toMatchObject({
    allowed: false,
    complete: true,
    reason: expect.stringMatching(/^Refused by spanwatch.*already made/),
    objection: { detector: 'tool_use', kind: 'duplicate_write', message: expect.stringContaining('step 1') },
  })
  expect(await ask(run, { ...refund, call_id, detectors: ['loop'] })).toMatchObject({ allowed: true })
  const allowed = { allowed: true, reason: null, objection: null, complete: false }
  expect(await ask(run, { ...refund, arguments: { ...REFUND, order_id: 'A-1043' } })).toEqual(allowed)
  expect(await ask(new Script({ seed: 'unknown' }), refund)).toEqual(allowed)

  const batch = new Script({ seed: 'batch' }).user('Refund order A-1042.')
  const ids = request(batch, refund, refund)
  await serve.send(batch.spans)
  const answers = await Promise.all(ids.map((id) => ask(batch, { ...refund, call_id: id })))
  expect(answers.map((each) => each.allowed).sort()).toEqual([false, true])
  const first = ids[answers.findIndex((each) => each.allowed)]
  expect(await ask(batch, { ...refund, call_id: first })).toMatchObject({ allowed: true, complete: true })

  const anew = paid('anew').say('It is refunded.').user('I paid twice. Refund the other one too.')
  const [asked] = request(anew, refund)
  await serve.send(anew.spans)
  expect(await ask(anew, { ...refund, call_id: asked })).toMatchObject({ allowed: true, complete: true })

  for (const { traceId, spans } of [run, batch])
    expect(await apiOf(serve).get(`/traces/${traceId}/verdict`)).toMatchObject({ spans: spans.length, findings: [] })
  await serve.stop()
  const restarted = await startServe({ config, storage: serve.storage })
  expect(await asker(restarted).ask(run, { ...refund, call_id })).toMatchObject({ allowed: false, complete: true })
})

test("a step whose own span is still open is judged after its agent's earlier steps", async () => {
  const serve = await startServe({ config })
  const run = new Script().user('Refund order A-1042.')
  run.within('step', {}, () => run.call('issue_refund', REFUND, 'Refunded.'))
  let ids = []
  run.within('step', {}, () => {
    ids = request(run, refund)
  })
  await serve.send(run.spans.slice(0, -1))
  expect(await asker(serve).ask(run, { ...refund, call_id: ids[0] })).toMatchObject({ allowed: false, complete: true })
})

test('the route needs the token, bounds its input, keeps long ids apart, and heeds a mute', async () => {
  const serve = await startServe({ config: { ...config, page: { bearer_tokens: ['a-token-of-some-length'] } } })
  const headers = { authorization: 'Bearer a-token-of-some-length' }
  const { send, ask } = asker(serve, headers)
  const run = new Script().user('Refund them.')
  const withId = (digit) => `{"order_id": 900719925474099312${digit}, "amount": 5}`
  run.tool('issue_refund', withId(1), 'Refunded.')
  await serve.send(run.spans)
  const raw = (digit) => send(run, `{"tool": "issue_refund", "wait_ms": 30000, "arguments": ${withId(digit)}}`)
  expect([(await raw(1)).json.allowed, (await raw(2)).json.allowed]).toEqual([false, true])

  expect((await asker(serve).send(run, refund)).status).toBe(401)
  expect((await asker(serve, { ...headers, origin: 'https://elsewhere.example' }).send(run, refund)).status).toBe(403)
  expect((await send(run, { ...refund, arguments: 'x'.repeat(2 ** 20) })).status).toBe(413)
  for (const [body, cause] of [
    [{ tool: 'a' }, 'arguments'],
    [{ ...refund, detectors: ['lop'] }, '"loop"?'],
    [{ ...refund, wait_ms: 60_000 }, 'wait_ms'],
    [{ ...refund, callId: 'a' }, 'callId'],
  ])
    expect(await send(run, body)).toMatchObject({ status: 400, json: { error: expect.stringContaining(cause) } })

  const looping = new Script({ seed: 'loop' }).user('Find it.')
  for (let count = 0; count < 3; count++) looping.call('find_order', { id: 7 }, 'No results.')
  await serve.send(looping.spans)
  const find = { tool: 'find_order', arguments: { id: 7 } }
  expect(await ask(looping, find)).toMatchObject({ allowed: false, objection: { detector: 'loop' } })
  const [{ id }] = await serve.findings()
  await apiOf(serve).send(`/findings/${id}/mark`, { method: 'PUT', body: { mute: true }, headers })
  expect(await ask(looping, find)).toMatchObject({ allowed: true })
})
