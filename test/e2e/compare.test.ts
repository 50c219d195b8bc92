import { expect, onTestFinished, test } from 'vitest'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { apiOf } from '../support/api.ts'
import { CLUSTER, ClickHouseServer } from '../support/clickhouse-server.ts'
import { Script } from '../support/script.ts'
import { eventually, jsonLines, spanwatch, startServe, temporaryFile, temporaryFolder } from '../support/serve.ts'
import { NEW_LINE, OLD_LINE, runsOfVersion } from '../support/versions.ts'

const env = { SPANWATCH_MODELS_ENABLED: 'false' }
const CHANGE = { line: NEW_LINE, model: 'gpt-4o-mini', tools: { search: 'Finds anything.', refund: 'Pays back.' } }
const fileOf = (spans) => temporaryFile('traces.pb', Buffer.from(encodeTraces(spans)))
const compare = (...args) => spanwatch(['compare', ...args], { env, cwd: temporaryFolder() })
const compareFiles = (...args) => compare(...args, '--detectors', 'loop')

test('names the regression and what differed, from files and from storage alike, until it is muted', async () => {
  const chat = new Script({
    seed: 'chat',
    service: 'shop',
    agent: 'support',
    conversation: 'chat',
    usage: [9, 9],
    resource: { 'service.version': '1', 'app.ring': 'ring of 1' },
  })
  const base = [
    ...runsOfVersion('1', 39, 2),
    ...chat.user('Hi').say('Hello.').nextTrace().user('Bye').say('Bye.').end(),
  ]
  const head = runsOfVersion('2', 40, 16, CHANGE)
  const files = [fileOf(base), fileOf(head)]
  const gate = ['--fail-on', 'warning', '--format', 'jsonl']
  const fromFiles = await compareFiles(...files, ...gate)
  expect(fromFiles.code).toBe(1)
  const lines = jsonLines(fromFiles.stdout)
  expect(lines).toMatchObject([
    { type: 'rate', scope: 'severity', change: 'rose' },
    {
      detector: 'loop',
      kind: 'spinning',
      subject: 'search',
      change: 'rose',
      base: { runs: 2, value: 0.05 },
      head: { runs: 16, value: 0.4 },
      message: expect.stringContaining('5 times'),
    },
    { measure: 'tool_errors', change: 'unchanged' },
    { measure: 'steps', change: 'rose', base: { value: 2.2 }, head: { value: 3.6 } },
    { measure: 'cost_usd', change: 'fell' },
    {
      models: [
        { model: 'gpt-4o', base: 1, head: 0 },
        { model: 'gpt-4o-mini', base: 0, head: 1 },
      ],
      prompts: [{ agent: 'support', removed: [OLD_LINE], added: [NEW_LINE] }],
      tools: { added: ['refund'], removed: [], changed: ['search'] },
    },
    { type: 'comparison', has_risen: true, base: { runs: 40 }, head: { runs: 40 }, unjudged: [] },
  ])
  expect(lines[1].head.examples).toHaveLength(3)

  const serve = await startServe({ env, args: ['--detectors', 'loop'] })
  await serve.send([...base, ...head])
  const api = apiOf(serve)
  await eventually(async () => expect((await api.get('/traces')).traces.filter(({ ended }) => ended)).toHaveLength(81))
  const rounded = (text) =>
    jsonLines(text.replace(/\d\.\d{9,}(?:e-\d+)?/g, (number) => Number(number).toPrecision(7))).slice(0, -1)
  for (const sets of [
    ['1', '2', '--by', 'service.version'],
    ['ring of 1', 'ring of 2', '--by', 'app.ring'],
  ]) {
    const stored = await compare(...sets, ...serve.storage, ...gate)
    expect(stored).toMatchObject({ code: 1, stderr: '' })
    expect(rounded(stored.stdout)).toEqual(rounded(fromFiles.stdout))
  }
  const narrowed = await compare('1', '2', '--by', 'version', '--where', 'user=user 0', ...serve.storage)
  expect(narrowed.stdout).toContain('Base 1: 6 runs. Head 2: 6 runs.')
  expect(narrowed.stdout).toContain(`  + ${NEW_LINE}`)
  expect(await compare('1', 'v2', '--by', 'version', ...serve.storage)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No stored run has the version "v2". Its commonest values are "1", "2".'),
  })

  const [{ id }] = (await api.get('/findings')).findings
  await api.put(`/findings/${id}/mark`, { mute: true })
  expect((await compare('1', '2', '--by', 'version', ...serve.storage, ...gate)).code).toBe(0)
  expect((await compareFiles(...files, ...serve.storage, ...gate)).code).toBe(0)
})

test('sums the runs of every shard', async () => {
  const shards = await ClickHouseServer.startTwoShards()
  onTestFinished(async () => void (await Promise.all(shards.map((shard) => shard.stop()))))
  const settings = {
    clickhouse: shards[0].url,
    storage: { cluster: CLUSTER, cluster_urls: shards.map(({ url }) => url) },
  }
  const config = ['--config', temporaryFile('spanwatch.yaml', settings)]
  const spans = [...runsOfVersion('1', 20, 1), ...runsOfVersion('2', 20, 12, CHANGE)]
  expect((await spanwatch(['import', fileOf(spans), ...config, '--detectors', 'loop'], { env })).code).toBe(0)
  const { stdout, stderr } = await compare('ring of 1', 'ring of 2', '--by', 'app.ring', ...config)
  expect(stderr).toBe('')
  expect(stdout).toMatch(/loop\/spinning search +1, 5% .* 12, 60% .*rose/)
  expect(stdout).toContain(`  + ${NEW_LINE}`)
})

test('passes a rise that chance explains, but not runs that it could not judge', async () => {
  const base = fileOf(runsOfVersion('1', 100, 4))
  const gate = (spans) => compareFiles(base, fileOf(spans), '--fail-on', 'warning')
  expect(await gate(runsOfVersion('2', 100, 5))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Nothing in the models, prompts, agents or tools.*rose no more than chance/s),
  })
  expect(await gate(runsOfVersion('2', 9, 9, { content: false }))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('loop could check no trace of shop'),
  })
  expect(await compareFiles(base, '1.5')).toMatchObject({ code: 2, stderr: expect.stringContaining('add --by') })
})

test('keeps the text of spans inert in Markdown, and its secrets out', async () => {
  const token = `ghp_${'aB3dE6gH9'.repeat(4)}`
  const looping = (seed, name, system) => {
    const script = new Script({ seed, system }).user('Hi')
    for (let call = 0; call < 5; call++) script.call(name, {}, 'No results.')
    return script.end()
  }
  const set = (name, system) => fileOf([...'abcdef'].flatMap((seed) => looping(seed, name, system)))
  const head = set('a|b` @all <img>', `\`\`\`\n# Title \u001b[2J\nUse ${token}`)
  const { stdout } = await compareFiles(set('search', 'Be brief.'), head, '--format', 'markdown')
  expect(stdout).toContain('| `loop/spinning` `` a\\|b` @all <img> `` | 0, 0% (0–39) | 6, 100% (61–100) | **rose** |')
  expect(stdout).toContain('````diff\n- Be brief.\n+ ```\n+ # Title \\u001b[2J\n+ Use [secret]\n````')
})
