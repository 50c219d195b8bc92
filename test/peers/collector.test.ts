import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { metricsToProtobuf } from '../../src/otlp/metrics.ts'
import { packagePath } from '../../src/support/paths.ts'
import { freePorts } from '../support/clickhouse-server.ts'
import { plainLog, plainSpan } from '../support/otlp-arbitraries.ts'
import { senderTo, startRecordingReceivers } from '../support/receivers.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { eventually, temporaryFile } from '../support/serve.ts'
import { readMetric } from '../support/serve-process.ts'
import { goProgram, INSTALL_TIMEOUT_MS } from '../support/tools.ts'
import { loopOverTraces, startTwoNodes } from '../support/two-nodes.ts'

let collector = ''

// Jaeger v2 is a distribution of the Collector, and here runs only the Collector's own components.
beforeAll(async () => {
  collector = await goProgram('jaeger', 'github.com/jaegertracing/jaeger/cmd/jaeger', 'v1.75.0')
}, INSTALL_TIMEOUT_MS)

/** It has no load-balancing exporter, so two filters route by the last digit of the trace id. */
function collectorConfig(endpoint, [first, second]) {
  const exporter = ({ grpcUrl }) => ({ endpoint: new URL(grpcUrl).host, tls: { insecure: true } })
  const dropping = (digits) => ({ traces: { span: [`IsMatch(trace_id.string, "[${digits}]$$")`] } })
  const pipeline = (name) => ({
    receivers: ['otlp'],
    processors: [`filter/${name}`, 'batch'],
    exporters: [`otlp/${name}`],
  })
  return {
    receivers: { otlp: { protocols: { http: { endpoint } } } },
    processors: { 'filter/first': dropping('0-7'), 'filter/second': dropping('89a-f'), batch: {} },
    exporters: { 'otlp/first': exporter(first), 'otlp/second': exporter(second) },
    service: {
      pipelines: { 'traces/first': pipeline('first'), 'traces/second': pipeline('second') },
      telemetry: { metrics: { level: 'none' }, logs: { level: 'error' } },
    },
  }
}

test('behind a Collector that routes by trace id, two nodes give the findings of analyze', async () => {
  const { nodes, expectAsAnalyzed } = await startTwoNodes()
  const endpoint = `127.0.0.1:${await freePorts(1)}`
  const config = temporaryFile('collector.yaml', collectorConfig(endpoint, nodes))
  const child = spawn(collector, ['--config', config], { env: {}, stdio: ['ignore', 'ignore', 'inherit'] })
  onTestFinished(() => void child.kill())
  const sender = senderTo({ url: `http://${endpoint}/v1/traces` })
  await eventually(() => sender.probe('traces'))

  const conversation = loopOverTraces('chat')
  expect(new Set(conversation.map(({ traceId }) => /[0-7]$/.test(traceId))).size).toBe(2)
  const runs = ['a', 'b', 'c', 'd'].flatMap((seed) => [loopingRun(4, { seed }), healthyRun({ seed: `well ${seed}` })])
  const spans = [...conversation, ...runs.flatMap((run) => run.end())]
  await sender.send('traces', spans)

  const findings = await expectAsAnalyzed(spans)
  expect(findings.filter(({ detector }) => detector === 'loop')).toHaveLength(5)
  for (const { pageUrl } of nodes)
    expect(await readMetric(pageUrl, 'spanwatch_spans_accepted_total')).toBeGreaterThan(0)
})

test('the shipped config routes each signal, and answers only once it has been taken', async () => {
  const [balanced, first] = [await startRecordingReceivers(), await startRecordingReceivers()]
  const endpoint = `127.0.0.1:${await freePorts(1)}`
  // This build lacks the balancer and the check of tokens, so a plain exporter stands in for the one.
  const { processors, exporters, service } = parse(
    readFileSync(packagePath('deploy/collector.yaml'), 'utf8').replaceAll('[loadbalancing]', '[otlp/balanced]'),
  )
  const to = ({ grpcUrl }) => ({ ...exporters['otlp/first'], endpoint: new URL(grpcUrl).host })
  const config = temporaryFile('collector.yaml', {
    receivers: { otlp: { protocols: { http: { endpoint } } } },
    processors,
    exporters: { 'otlp/balanced': to(balanced), 'otlp/first': to(first) },
    service: { pipelines: service.pipelines, telemetry: { metrics: { level: 'none' }, logs: { level: 'error' } } },
  })
  const env = { SPANWATCH_TOKEN: 'sesame' }
  const child = spawn(collector, ['--config', config], { env, stdio: ['ignore', 'ignore', 'inherit'] })
  onTestFinished(() => void child.kill())
  const sender = senderTo({ url: `http://${endpoint}/v1/traces` })
  await eventually(() => sender.probe('traces'))

  const span = plainSpan(1)
  const gauge = { name: 'up', gauge: { dataPoints: [{ asInt: '1' }] } }
  await sender.send('traces', [span])
  await sender.send('logs', [
    { ...plainLog('traced'), traceId: span.traceId, spanId: span.spanId },
    { ...plainLog('loose'), traceId: '', spanId: '' },
  ])
  await sender.send('metrics', metricsToProtobuf({ resourceMetrics: [{ scopeMetrics: [{ metrics: [gauge] }] }] }))
  expect(balanced.got).toMatchObject({ spans: [span], logs: [{ body: 'traced' }], metrics: [] })
  expect(first.got).toMatchObject({ spans: [], logs: [{ body: 'loose' }], metrics: [expect.anything()] })
})
