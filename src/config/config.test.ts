import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { temporaryFile } from '../../test/support/serve.ts'
import { loadConfig, resolveConfig } from './load.ts'
import { readYamlFile } from './yaml-file.ts'

const fromYaml = (text, more = {}) => resolveConfig({ file: temporaryFile('spanwatch.yaml', text), ...more })
const running = (config, service = '', agent = undefined) =>
  config.plan.for(service, agent).map(({ detector }) => detector.name)

test('flags win over variables, and variables over the file', () => {
  const config = fromYaml('grpc: a:1\nhttp: a:2\nui: a:3\n', {
    env: { SPANWATCH_GRPC: 'b:1', SPANWATCH_HTTP: 'b:2' },
    settings: { grpc: 'c:1', http: undefined },
  })
  expect(config).toMatchObject({ grpc: 'c:1', http: 'b:2', ui: 'a:3' })
})

test('a directory on the command line sets aside a server in the file', () => {
  expect(fromYaml('clickhouse: http://db:8123', { settings: { data: 'here' } }).clickhouse).toBeUndefined()
})

test('variables reach every setting, each read as its type', () => {
  const env = {
    SPANWATCH_FORWARD: 'http://jaeger:4317',
    SPANWATCH_FORWARD_HEADERS: '{x-team: a}',
    SPANWATCH_STORAGE_PASSWORD: '0123',
    SPANWATCH_STORAGE_FSYNC: 'true',
    SPANWATCH_RECEIVER_BEARER_TOKENS: 'first-long-token-1,second-long-token-2',
    SPANWATCH_DETECTORS_COST_ENABLED: 'false',
    SPANWATCH_SERVICE_HOST: '10.0.0.1',
  }
  const config = resolveConfig({ env })
  expect(config.forward).toMatchObject({ url: 'http://jaeger:4317', headers: { 'x-team': 'a' } })
  expect(config.storage).toMatchObject({ password: '0123', fsync: true })
  expect(config.receiver.bearer_tokens).toHaveLength(2)
  expect(running(config)).not.toContain('cost')
})

test('a mistyped variable gets a warning', () => {
  const warnings = []
  resolveConfig({ env: { SPANWATCH_FORWRD: 'x' }, logger: { warn: (message) => warnings.push(message) } })
  expect(warnings).toEqual([expect.stringContaining('Did you mean SPANWATCH_FORWARD?')])
})

test.each([
  ['forwrad: http://a', 'unknown key "forwrad". Did you mean "forward"?'],
  ['detectors:\n  lop: {}', 'unknown key "detectors.lop". Did you mean "loop"?'],
  ['storage:\n  retentionDays: 3', 'Did you mean "retention_days"?'],
  ['fsync: true', 'Did you mean "storage.fsync"?'],
  [
    'overrides:\n  - agent: a\n    detectors: {loop: {enabld: false}}',
    '"overrides.0.detectors.loop.enabld". Did you mean "enabled"?',
  ],
  ['overrides:\n  - detectors: {}', 'name a service or an agent'],
  ['storage:\n  fsync: maybe', /spanwatch\.yaml: storage\.fsync: .*boolean/],
  ['storage:\n\tfsync: true', /Tabs .* line 2/],
  ['- a\n- b', 'must hold settings'],
])('a wrong file is refused with the cause: %j', (text, message) => {
  expect(() => fromYaml(text)).toThrow(message)
})

test('an error does not show the line, which may hold a password', () => {
  expect(() => fromYaml('storage:\n  password: "hunter2\n')).toThrow(/^(?!.*hunter2).*line \d/s)
})

test('a file reads the same however it was saved', () => {
  const text = '# é\ndata: café\ndetectors:\n  loop:\n'
  const saved = [
    Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    `---\n${text}---\n`,
    `\`\`\`yaml\n${text}\`\`\`\n`,
    text.replaceAll(' ', '\u00a0'),
  ]
  for (const content of saved) expect(fromYaml(content).data).toBe('café')
  expect(fromYaml('').data).toBe('.spanwatch')
})

test.each([
  ['latin1', /not valid UTF-8. Save it as UTF-8/],
  ['utf16le', /UTF-16 without a byte-order mark/],
])('a file in unmarked %s is refused with the cause', (encoding, message) => {
  expect(() => fromYaml(Buffer.from(encoding === 'latin1' ? 'data: café' : 'data: cafe', encoding))).toThrow(message)
})

test('a comment in a JSON file is named as the cause', () => {
  expect(() => readYamlFile(temporaryFile('c.json', '// saved\n{"data":"x"}'))).toThrow('JSON has no comments')
})

test('a quoted number or switch is taken as one', () => {
  const { storage } = fromYaml('storage: {retention_days: "30", fsync: "true", password: "30"}')
  expect(storage).toMatchObject({ retention_days: 30, fsync: true, password: '30' })
})

test('!include reads a file beside the config', () => {
  const file = temporaryFile('spanwatch.yaml', 'forward:\n  headers: !include headers.json\n')
  writeFileSync(join(dirname(file), 'headers.json'), '{"x-team": "a"}')
  expect(resolveConfig({ file }).forward.headers).toEqual({ 'x-team': 'a' })
})

test('overrides apply by service and by agent, the later one winning', () => {
  const overrides = [
    { service: 'batch', detectors: { loop: { enabled: false } } },
    { service: 'batch', agent: 'planner', detectors: { loop: { enabled: true } } },
  ]
  const config = resolveConfig({ settings: { overrides } })
  const hasLoop = (...who) => running(config, ...who).includes('loop')
  expect([hasLoop('web'), hasLoop('batch'), hasLoop('batch', 'worker'), hasLoop('batch', 'planner')]).toEqual([
    true,
    false,
    false,
    true,
  ])
})

test('only the detectors that are named run', () => {
  expect(running(resolveConfig({ only: ['cost', 'loop'] }))).toEqual(['loop', 'cost'])
  expect(() => resolveConfig({ only: ['loops'] })).toThrow('Did you mean "loop"?')
})

test('a module that holds no detector is refused with the cause', async () => {
  const plugin = temporaryFile('mine.mjs', 'export default { name: "mine" }')
  await expect(loadConfig({ settings: { plugins: [plugin] } })).rejects.toThrow('it has no `kinds`')
})
