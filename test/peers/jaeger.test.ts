import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { packagePath } from '../../src/support/paths.ts'
import { startJaeger } from '../support/jaeger.ts'
import { expectCaughtWhileRunning } from '../support/main-job.ts'
import { shows, usePages } from '../support/pages.ts'
import { loopingRun } from '../support/runs.ts'
import { startSdkRun } from '../support/sdk-run.ts'
import { eventually, startServe } from '../support/serve.ts'
import { INSTALL_TIMEOUT_MS, pythonWith } from '../support/tools.ts'

const open = usePages()
let jaeger: Awaited<ReturnType<typeof startJaeger>>
let python = ''

beforeAll(async () => {
  python = await pythonWith('opentelemetry-sdk==1.45.0', 'opentelemetry-exporter-otlp==1.45.0')
  jaeger = await startJaeger()
  return jaeger.stop
}, INSTALL_TIMEOUT_MS)

async function ask(path) {
  const response = await fetch(`http://${jaeger.query}${path}`)
  expect(response.status).toBe(200)
  return (await response.json()).data
}

const fieldsOf = (list) => Object.fromEntries(list.map(({ key, value }) => [key, value]))

/** Waits for the trace to have this many spans, and gives them with the findings on them. */
async function traceInJaeger(traceId, count) {
  const { spans } = await eventually(async () => {
    const [trace] = await ask(`/api/traces/${traceId}`)
    expect(trace.spans).toHaveLength(count)
    return trace
  })
  expect(new Set(spans.map(({ spanID }) => spanID)).size).toBe(count)
  expect(spans.flatMap(({ warnings }) => warnings ?? [])).toEqual([])
  const events = spans.flatMap(({ spanID, logs }) => logs.map(({ fields }) => ({ spanID, ...fieldsOf(fields) })))
  return { spans, findings: events.filter(({ event }) => event === 'spanwatch.finding') }
}

async function startPythonRun(protocol, endpoint) {
  const env = { ...process.env, OTEL_EXPORTER_OTLP_ENDPOINT: endpoint }
  const child = spawn(python, [packagePath('test/peers/looping_agent.py'), protocol], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  onTestFinished(() => void child.kill())
  const [line] = await once(createInterface(child.stdout), 'line')
  return {
    ...JSON.parse(line),
    async end() {
      child.stdin.end('\n')
      expect(await once(child, 'exit')).toEqual([0, null])
    },
  }
}

test.each([
  ['the JS SDK over gRPC', 'grpc', (serve) => startSdkRun(new OTLPTraceExporter({ url: serve.grpcUrl }))],
  ['the Python SDK over gRPC', 'http', (serve) => startPythonRun('grpc', serve.grpcUrl)],
  ['the Python SDK over HTTP', 'grpc', (serve) => startPythonRun('http', serve.httpUrl)],
])("a looping run from %s reaches Jaeger's %s port with each finding on its span", async (_, port, startRun) => {
  const serve = await startServe({ args: ['--forward', `http://${jaeger[port]}`] })
  const run = await startRun(serve)
  await expectCaughtWhileRunning(serve, run)
  await run.end()
  expect(await serve.stop()).toBe(0)

  const { findings } = await traceInJaeger(run.traceId, 9)
  const placed = findings.map((event) => [event['spanwatch.finding.kind'], event.spanID])
  expect(placed.sort()).toEqual([
    ['budget', run.spanIds[2]],
    ['spinning', run.spanIds[5]],
  ])
  for (const tags of [{ 'spanwatch.flagged': 'true' }, { 'spanwatch.finding.detector': 'loop' }]) {
    const found = await ask(`/api/traces?service=shop&tags=${encodeURIComponent(JSON.stringify(tags))}`)
    expect(found.map(({ traceID }) => traceID)).toContain(run.traceId)
  }
})

test('a late finding shows as a child span, and spans sent again show once', async () => {
  const serve = await startServe({ config: { forward: { url: `http://${jaeger.grpc}`, hold_seconds: 0 } } })
  const script = loopingRun()
  const spans = script.end()
  await serve.send(spans.slice(2))
  await traceInJaeger(script.traceId, 5)
  await serve.send(spans)
  await serve.stop()
  const { spans: shown, findings } = await traceInJaeger(script.traceId, 9)
  const child = shown.find(({ operationName }) => operationName === 'spanwatch.finding')
  expect(findings).toMatchObject([{ spanID: child.spanID, 'spanwatch.finding.kind': 'spinning' }])
  expect(child.references).toMatchObject([{ refType: 'CHILD_OF', spanID: spans[5].spanId }])
})

test("the page links into Jaeger, where the incident's span covers the loop and links back", async () => {
  const config = { forward: { url: `http://${jaeger.grpc}` }, page: { jaeger_url: jaeger.uiUrl } }
  const serve = await startServe({ config: { ...config, models: { enabled: false } } })
  const script = loopingRun(6, { seed: 'linked' }).say('I found none.')
  await serve.send(script.end())
  const { spans } = await traceInJaeger(script.traceId, 15)
  const incident = spans.find(({ operationName }) => operationName === 'loop/spinning')
  expect(incident.duration * 1000).toBe(Number(script.spans[11].endNs - script.spans[0].startNs))
  expect(fieldsOf(incident.logs[0].fields)).toMatchObject({
    event: 'gen_ai.evaluation.result',
    'gen_ai.evaluation.score.label': 'critical',
  })

  const { search } = new URL(fieldsOf(incident.tags)['spanwatch.finding.url'])
  const { page } = await open(serve.pageUrl, search)
  await shows(page.locator('.finding.open'), 'Same call and same result 6 times')
  const follow = async (name) => {
    const [tab] = await Promise.all([page.waitForEvent('popup'), page.getByRole('link', { name }).click()])
    return tab
  }
  const ofTrace = await follow('Open in Jaeger')
  await shows(ofTrace.locator('.span-row', { hasText: 'loop/spinning' }), 'loop/spinning')
  expect(await ofTrace.locator('.span-row .SpanBarRow--errorIcon').count()).toBe(1)
  const ofSpan = await follow('Span in Jaeger')
  await shows(ofSpan.locator('.span-row.is-matching-filter', { hasText: 'chat' }), 'chat gpt-4o')
})
