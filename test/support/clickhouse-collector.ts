import { spawn } from 'node:child_process'
import { onTestFinished } from 'vitest'
import { packagePath } from '../../src/support/paths.ts'
import { freePorts } from './clickhouse-server.ts'
import { senderTo } from './receivers.ts'
import { eventually, temporaryFile } from './serve.ts'
import { goProgramFrom } from './tools.ts'

export function buildCollector() {
  return goProgramFrom(
    packagePath('test/peers/clickhouse-collector/main.go'),
    'github.com/open-telemetry/opentelemetry-collector-contrib/exporter/clickhouseexporter@v0.165.1',
    'go.opentelemetry.io/collector/otelcol@v0.165.0',
    'go.opentelemetry.io/collector/receiver/otlpreceiver@v0.165.0',
    'go.opentelemetry.io/collector/confmap/provider/fileprovider@v1.71.0',
  )
}

/** A real Collector that writes to this database of a ClickHouse server before it answers. Gives a sender to it. */
export async function startCollector(server, database, exporterSettings = {}) {
  const endpoint = `127.0.0.1:${await freePorts(1)}`
  const pipeline = { receivers: ['otlp'], exporters: ['clickhouse'] }
  const config = temporaryFile('collector.yaml', {
    receivers: { otlp: { protocols: { http: { endpoint } } } },
    exporters: {
      clickhouse: { endpoint: server.url, database, sending_queue: { enabled: false }, ...exporterSettings },
    },
    service: {
      pipelines: { traces: pipeline, logs: pipeline },
      telemetry: { metrics: { level: 'none' }, logs: { level: 'error' } },
    },
  })
  const child = spawn(await buildCollector(), ['--config', config], { env: {}, stdio: ['ignore', 'ignore', 'inherit'] })
  onTestFinished(() => void child.kill())
  const sender = senderTo({ url: `http://${endpoint}/v1/traces` })
  await eventually(() => sender.probe('traces'))
  return sender
}
