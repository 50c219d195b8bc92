import { readFileSync, statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { encodeTracesJson } from '../../src/otlp/json/encode.ts'
import { healthyRun } from '../support/runs.ts'
import { spanwatch, temporaryFile } from '../support/serve.ts'

const CONFIG = '# Ours.\nmodels:\n  enabled: false\nredact:\n  secrets: true\npage:\n  bearer_tokens: [ sesame ]\n'
const TRACES = encodeTracesJson(Array.from({ length: 20 }, (_, seed) => healthyRun({ seed: `${seed}` }).end()).flat())
const calibrate = (output, ...flags) =>
  spanwatch(['calibrate', temporaryFile('runs.json', TRACES), '--detectors', 'runaway', '-o', output, ...flags])

test('-o adds thresholds to a config that is there, and keeps the rest', async () => {
  const path = temporaryFile('spanwatch.yaml', CONFIG)
  const { mode } = statSync(path)
  expect((await calibrate(path, '--rate', '20%')).code).toBe(0)
  expect(readFileSync(path, 'utf8')).toContain(`${CONFIG}detectors:\n  runaway:`)
  expect(statSync(path).mode).toBe(mode)
})

test.each([
  ['the rate cannot be met', CONFIG, () => ['--rate', '1%'], 1, 'as it was'],
  [
    'another config lacks its settings',
    CONFIG,
    () => ['--config', temporaryFile('b.yaml', 'ui: "1"')],
    2,
    'redact.secrets',
  ],
  ['it is no config', TRACES, () => ['--rate', '20%'], 2, 'resourceSpans'],
])('-o leaves a file alone where %s', async (_, content, flags, code, said) => {
  const path = temporaryFile('spanwatch.yaml', content)
  expect(await calibrate(path, ...flags())).toMatchObject({ code, stderr: expect.stringContaining(said) })
  expect(readFileSync(path, 'utf8')).toBe(content)
})
