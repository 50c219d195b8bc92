import { expect, test } from 'vitest'
import { metricsToJson } from '../../src/otlp/metrics.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'
import { startRecordingReceivers } from '../support/receivers.ts'
import { spanwatch, startServe } from '../support/serve.ts'

const MAIL = 'ada@example.com'

test("with no key set, placeholders outlast a restart and differ between stores, and metrics' attributes get them too", async () => {
  const backend = await startRecordingReceivers()
  const config = { models: { enabled: false }, redact: { personal: true }, forward: { url: backend.httpUrl } }
  const sendThrough = async (number, storage) => {
    const serve = await startServe({ config, storage })
    await serve.send([plainSpan(number, { name: MAIL })])
    const dataPoints = [{ asInt: '3', attributes: [{ key: 'user.email', value: { stringValue: MAIL } }] }]
    const body = JSON.stringify({ resourceMetrics: [{ scopeMetrics: [{ metrics: [{ gauge: { dataPoints } }] }] }] })
    await fetch(`${serve.httpUrl}/v1/metrics`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    })
    await serve.stop()
    return serve.storage
  }
  await sendThrough(2, await sendThrough(1))
  await sendThrough(3)
  const [first, restarted, other] = backend.got.spans.map(({ name }) => name)
  expect(first).toMatch(/^\[email:/)
  expect([restarted === first, other === first]).toEqual([true, false])
  expect(metricsToJson(backend.got.metrics[0])).toContain(first)
})

test('demo sends nothing to the destinations that variables name', async () => {
  const backend = await startRecordingReceivers()
  const env = {
    SPANWATCH_MODELS_ENABLED: 'false',
    SPANWATCH_FORWARD: backend.httpUrl,
    SPANWATCH_WEBHOOKS: `[{url: "${backend.httpUrl}/hook"}]`,
  }
  expect(await spanwatch(['demo', '--no-stay'], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('loop'),
  })
  expect(backend.got).toMatchObject({ spans: [], logged: [] })
})
