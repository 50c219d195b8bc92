import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { encodeTracesJson } from '../../src/otlp/json/encode.ts'
import { range } from '../support/loops.ts'
import { plugin } from '../support/plugins.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { Script, START_MS } from '../support/script.ts'
import { jsonLines, spanwatch, temporaryFile } from '../support/serve.ts'

const DAY_MS = 86_400_000
const ADDRESS = 'ada@example.com'

/** Plain spans, which make an input large enough for workers and cost little to check. */
const padding = (count) =>
  range(count / 100).map((at) => range(99).reduce((run) => run.span('step'), new Script({ seed: `padding ${at}` })))

function conversation(id) {
  const script = new Script({ seed: id, conversation: id })
  for (const _ of range(3)) script.call('get_order', { id: 8 }, 'open').say('It is open.').nextTrace()
  return script
}

/** Gives what `analyze` prints, and the threads in which the checks ran. */
async function analyzeWith(workers, runs, { checks = '', ...settings }) {
  const log = temporaryFile('threads', '')
  const witness = plugin(
    'witness',
    `{ scope: 'run', tier: 'text', start: () => ({ onOperation: () => appendFileSync(${JSON.stringify(log)}, threadId + '\\n') }) }, ${checks}`,
  )
  const config = temporaryFile('config.yaml', { ...settings, plugins: [witness], pipeline: { workers } })
  const input = temporaryFile('spans.json', encodeTracesJson(runs.flatMap((run) => run.end())))
  const result = await spanwatch(['analyze', input, '--format', 'jsonl', '--config', config])
  return { ...result, threads: new Set(jsonLines(readFileSync(log, 'utf8'))) }
}

const reporting = (tier, body) =>
  `{ scope: 'run', tier: '${tier}', start: (c) => ({ ${tier === 'model' ? 'async' : ''} onOperation(at) {
     const report = (evidence) => c.report({ kind: 'odd', severity: 'info', confidence: 1, onset: at, at, message: 'Odd.', evidence })
     if (at.kind === 'tool' && at.toolName === 'mail') { ${body} } } }) }`

test('the output is the same for any number of workers, with plugins, redaction and checks that span runs', async () => {
  const runs = () => [
    ...range(4).flatMap((at) => [
      conversation(`talk ${at}`),
      loopingRun(3, { seed: `loop ${at}` }),
      healthyRun({ seed: `sound ${at}` }),
    ]),
    new Script({ seed: 'mail' }).call('mail', { to: ADDRESS }, 'Sent.'),
    ...[0.85, 0.85, 0.84, 0.74, 0.72, 0.73].map((value, day) =>
      new Script({ seed: `day ${day}`, startMs: START_MS + day * DAY_MS }).span('evaluate', {
        'spanwatch.metric.accuracy': value,
      }),
    ),
    ...padding(3000),
  ]
  const settings = {
    models: { enabled: false },
    redact: { personal: true, key: 'a key that both runs share' },
    detectors: { convergence: { metrics: { accuracy: { across_runs: true } } } },
    checks: `${reporting('text', 'report({ sent: { toJSON: () => at.arguments } })')}, ${reporting('text', "throw new Error('Broken.')")}`,
  }
  const one = await analyzeWith(1, runs(), settings)
  const three = await analyzeWith(3, runs(), settings)

  expect([one.code, three.code]).toEqual([0, 0])
  expect([...one.threads]).toEqual([0])
  expect(three.threads.size).toBe(3)
  expect(three.stdout).toBe(one.stdout)
  expect(three.stderr).toContain('The detector witness failed: Broken.')
  const findings = jsonLines(three.stdout).filter(({ type }) => type === 'finding')
  expect(findings.filter(({ detector }) => detector === 'loop')).toHaveLength(8)
  expect(findings.at(-1).evidence).toMatchObject({ over: 'service', metric: 'accuracy' })
  expect(findings.find(({ detector }) => detector === 'witness').evidence.sent).toContain('"to"')
  expect(three.stdout).not.toContain(ADDRESS)
})

test('workers get the answers of the models, and are told when one is missing', async () => {
  const runs = () => [new Script({ seed: 'mail' }).call('mail', { to: 'Ada' }, 'Sent.'), ...padding(2000)]
  const checks = [
    reporting('model', 'report({ vector: [...(await c.models.embed([at.result]))[0]] })'),
    reporting('model', "await c.models.relevance([{ query: 'a', passage: 'b' }])"),
  ].join()
  const settings = { models: { relevance: false, inference: false, multilingual: false }, checks }
  const one = await analyzeWith(1, runs(), settings)
  const two = await analyzeWith(2, runs(), settings)

  expect(two.threads.has(0)).toBe(false)
  expect(two.stdout).toBe(one.stdout)
  expect(two.stderr).not.toContain('failed')
  expect(jsonLines(two.stdout).find(({ detector }) => detector === 'witness').evidence.vector).toHaveLength(384)
})

test('a small input starts no worker', async () => {
  const { threads } = await analyzeWith(4, [loopingRun(), healthyRun({ seed: 'b' })], { models: { enabled: false } })
  expect([...threads]).toEqual([0])
})

test('a worker that dies fails the command', async () => {
  const runs = [new Script({ seed: 'mail' }).call('mail', {}, 'Sent.'), ...padding(2000)]
  const settings = { models: { enabled: false }, checks: reporting('text', 'process.exit(7)') }
  const { code, stderr } = await analyzeWith(2, runs, settings)
  expect(code).toBe(2)
  expect(stderr).toContain('A worker thread ended with code 7.')
})
