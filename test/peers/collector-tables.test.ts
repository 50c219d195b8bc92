import { readdirSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { readBatches } from '../../src/otlp/files/read.ts'
import { packagePath } from '../../src/support/paths.ts'
import { buildCollector, startCollector } from '../support/clickhouse-collector.ts'
import { ClickHouseServer } from '../support/clickhouse-server.ts'
import { jsonLines, spanwatch } from '../support/serve.ts'
import { INSTALL_TIMEOUT_MS } from '../support/tools.ts'

const FIXTURES = packagePath('test/fixtures/frameworks')
let server: ClickHouseServer

beforeAll(async () => {
  await buildCollector()
  server = await ClickHouseServer.start()
}, INSTALL_TIMEOUT_MS)
afterAll(() => server.stop())

async function importInto(database, ...source) {
  const args = ['import', ...source, '--clickhouse', `${server.url}/${database}`, '--detectors', 'loop,completion']
  return spanwatch([...args, '--format', 'jsonl'], { env: { SPANWATCH_MODELS_ENABLED: 'false' } })
}

/** Without ids, since those of spans that are made from log records follow from fields that the table lacks. */
async function contentOf(database) {
  const rows = async (sql) => jsonLines(await server.sql(`${sql} ORDER BY ALL FORMAT JSONEachRow`))
  return {
    traces:
      await rows(`SELECT start_time, service, agent, llm_calls, tool_calls, tool_errors, input_tokens, output_tokens,
      cost_usd, ending, first_message, version, model, prompt FROM ${database}.traces`),
    findings: await rows(`SELECT time, detector, kind, subject, count FROM ${database}.findings`),
  }
}

test.each([
  ['maps', readdirSync(FIXTURES).filter((name) => !name.includes('-long')), {}],
  ['json', ['otel-openai.jsonl.gz', 'openinference-langgraph.jsonl.gz', 'codex.jsonl.gz'], { json: true }],
])("a real Collector's tables, with attributes as %s, give what the files do", async (form, names, settings) => {
  const sender = await startCollector(server, `otel_${form}`, settings)
  const paths = names.map((name) => `${FIXTURES}/${name}`)
  const [spans, logs] = [[], []]
  for (const path of paths)
    for await (const batch of readBatches(path, { onProblem: expect.fail })) {
      spans.push(...batch.spans)
      logs.push(...batch.logs)
    }
  // As an exporter does when it gets no answer.
  for (const some of [
    spans.filter((_, index) => index % 2 === 0),
    spans.filter((_, index) => index % 2 === 1),
    spans.slice(0, 9),
  ])
    await sender.send('traces', some)
  await sender.send('logs', logs)
  await server.sql(
    `INSERT INTO otel_${form}.otel_traces (Timestamp, TraceId, SpanId) VALUES ('2026-12-01 09:00:00', 'none', 'ab')`,
  )

  expect(await importInto(`from_${form}`, '--from', `${server.url}/otel_${form}`)).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('"problems":1'),
    stderr: expect.stringMatching(/otel_traces, the row of 2026-12-01T.*TraceId must be hex/),
  })
  expect((await importInto(`files_${form}`, ...paths)).code).toBe(0)
  const wanted = await contentOf(`files_${form}`)
  expect(wanted.findings.length).toBeGreaterThanOrEqual(names.length / 2)
  expect(await contentOf(`from_${form}`)).toEqual(wanted)
})
