import { expect, test } from 'vitest'
import { packagePath } from '../../src/support/paths.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { eventually, jsonLines, spanwatch, startServe, temporaryFile } from '../support/serve.ts'

test('replay shows what other settings would find, and writes only when asked', async () => {
  const serve = await startServe()
  await serve.send([...loopingRun().end(), ...healthyRun().end()])
  const before = await eventually(async () => {
    const findings = await serve.findings()
    expect(findings).toMatchObject([{ detector: 'loop' }])
    return findings
  })
  const replay = async (config, ...flags) => {
    const args = [
      'replay',
      ...serve.storage,
      '--config',
      temporaryFile('new.yaml', config),
      '--format',
      'jsonl',
      ...flags,
    ]
    const lines = jsonLines((await spanwatch(args)).stdout)
    return [
      ...lines
        .slice(0, -1)
        .map(({ change, finding }) => `${change} ${finding.detector}`)
        .sort(),
      lines.at(-1),
    ]
  }
  const other = {
    plugins: [packagePath('examples/custom-detector/slow-tool.mjs')],
    detectors: { loop: { enabled: false }, slow_tool: { seconds: 0.5 } },
  }

  expect(await replay({})).toMatchObject([{ traces: 2, unchanged: 1, written: false }])
  expect(await replay(other)).toMatchObject(['appeared slow_tool', 'vanished loop', { appeared: 1, vanished: 1 }])
  expect(await serve.findings()).toEqual(before)

  await serve.stop()
  await replay(other, '--write')
  expect(await serve.query('SELECT detector FROM findings')).toEqual([{ detector: 'slow_tool' }])
  expect(await serve.query("SELECT checks['loop'] AS loop FROM traces WHERE findings = 1")).toEqual([
    { loop: 'disabled' },
  ])
})

test('with redaction on, a secret is in neither storage, evidence nor embeddings', async () => {
  const serve = await startServe({ config: { redact: { personal: true } } })
  const script = loopingRun(0).user('I am sam@example.com.')
  for (let round = 0; round < 3; round++)
    script.call('find', { email: 'sam@example.com' }, 'Nobody is sam@example.com.')
  await serve.send(script.end())
  const stored = await eventually(async () => {
    const [row] = await serve.query(`SELECT (SELECT toString(groupArray(SpanAttributes)) FROM otel_traces) AS spans,
      (SELECT any(evidence) FROM findings) AS evidence, (SELECT toString(groupArray(text)) FROM embeddings) AS texts`)
    for (const text of Object.values(row)) expect(text).toMatch(/email:[a-z]{6}/)
    return row
  })
  expect(JSON.stringify(stored)).not.toContain('sam@')
})
