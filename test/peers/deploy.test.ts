import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { validate } from 'dockerfile-utils'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { layersFromEnvironment } from '../../src/config/environment.ts'
import { configSchema } from '../../src/config/load.ts'
import { COUNTERS, GAUGES } from '../../src/otlp/semconv.generated.ts'
import { silentLogger } from '../../src/support/log.ts'
import { packagePath } from '../../src/support/paths.ts'
import { testDatabase } from '../support/clickhouse-server.ts'
import { loopingRun } from '../support/runs.ts'
import { START_MS } from '../support/script.ts'
import { eventually, startServe, temporaryFile } from '../support/serve.ts'
import { condaPrograms, debianProgram, INSTALL_TIMEOUT_MS, pythonWith } from '../support/tools.ts'

const tools = {}
const read = (file) => readFileSync(packagePath(`deploy/${file}`), 'utf8')
const run = (program, args, options) =>
  execFileSync(program, args, { cwd: packagePath(''), encoding: 'utf8', ...options })

beforeAll(async () => {
  const bin = await condaPrograms('docker-compose=5.5.1', 'kubernetes-client=1.34.3')
  for (const name of ['docker-compose', 'kubectl']) tools[name] = join(bin, name)
  tools.promtool = await debianProgram('promtool', 'prometheus')
  tools.kubernetesValidate = join(dirname(await pythonWith('kubernetes-validate==1.37.0')), 'kubernetes-validate')
}, INSTALL_TIMEOUT_MS)

test('the Dockerfile is well formed, and does not run as root', () => {
  expect(validate(read('Dockerfile'))).toEqual([])
  expect(read('Dockerfile').match(/^USER .*/gm)).toEqual(['USER 1000:1000'])
})

test('Compose accepts its file', () => {
  const env = { ...process.env, CLICKHOUSE_PASSWORD: 'chosen' }
  const services = run(tools['docker-compose'], ['--file', 'deploy/compose.yaml', 'config', '--services'], { env })
  expect(services.trim().split('\n').sort()).toEqual(['clickhouse', 'jaeger', 'spanwatch'])
})

test('the Kubernetes manifests build, and fit the schemas', () => {
  const manifests = temporaryFile('all.yaml', run(tools.kubectl, ['kustomize', 'deploy']))
  expect(run(tools.kubernetesValidate, ['--strict', manifests]).match(/passed for resource/g)).toHaveLength(6)
})

test('every variable that they set is a setting', () => {
  const names = ['Dockerfile', 'compose.yaml', 'kubernetes/spanwatch.yaml'].flatMap((file) =>
    read(file).match(/SPANWATCH_\w+/g),
  )
  const layers = layersFromEnvironment(
    configSchema([]),
    Object.fromEntries(names.map((name) => [name, 'x'])),
    silentLogger,
  )
  expect(layers.map(({ source }) => source)).toEqual([...new Set(names)])
})

test('the alert rules pass their tests, and name metrics that exist', () => {
  expect(run(tools.promtool, ['test', 'rules', 'test/peers/prometheus-alerts.test.yaml'])).toContain('SUCCESS')
  const namesOf = (metrics, suffix) => Object.values(metrics).map(({ name }) => name.replaceAll('.', '_') + suffix)
  const known = [...namesOf(COUNTERS, '_total'), ...namesOf(GAUGES, '')]
  for (const name of read('prometheus-alerts.yaml').match(/spanwatch_\w+/g)) expect(known).toContain(name)
})

test("the dashboard's SQL runs on a ClickHouse server, and Prometheus can read the metrics", async () => {
  const { url, database, sql, close } = await testDatabase()
  onTestFinished(close)
  const serve = await startServe({ storage: ['--clickhouse', url], config: { models: { enabled: false } } })
  await serve.send(loopingRun(3, { service: 'a "quoted"\\\nname' }).end())
  await eventually(async () => expect(await serve.metrics()).toContain('spanwatch_findings_total'))
  run(tools.promtool, ['check', 'metrics'], { input: await serve.metrics() })

  const second = START_MS / 1000
  for (const { title, targets } of JSON.parse(read('grafana-dashboard.json')).panels) {
    const expanded = targets[0].rawSql
      .replace(/\$\{database\}/g, database)
      .replace(/\$__timeFilter\((\w+)\)/g, `$1 >= toDateTime(${second}) AND $1 <= toDateTime(${second + 3600})`)
      .replace(/\$__timeInterval\((\w+)\)/g, 'toStartOfInterval(toDateTime($1), INTERVAL 60 second)')
    expect((await sql(expanded)).trim(), title).toMatch(/[1-9]/)
  }
})
