import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeTracesJson } from '../../src/otlp/json/encode.ts'
import { packagePath } from '../../src/support/paths.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'
import { spanwatch, temporaryFolder } from '../support/serve.ts'

const caseText = (name) => readFileSync(packagePath(`test/fixtures/cases/traces/${name}.json`), 'utf8').trim()
const HEALTHY = caseText('healthy-run')
const NO_CONTENT = caseText('content-off')
const EMPTY_MESSAGES = readFileSync(packagePath('test/fixtures/frameworks/otel-openai-no-content.jsonl.gz'))
const NO_AGENT = encodeTracesJson([plainSpan(1)])
const CUT = `${HEALTHY}\n${caseText('spinning-call').slice(0, 2000)}`

function analyze(files, ...flags) {
  const folder = temporaryFolder()
  for (const [index, content] of files.entries()) writeFileSync(join(folder, `${index}`), content)
  return spanwatch(['analyze', folder, ...flags], { env: { SPANWATCH_MODELS_ENABLED: 'false' } })
}

test.each([
  ['no spans', ['{"resourceSpans":[]}'], [], 1, /holds no spans/],
  ['no agent', [NO_AGENT], [], 1, /could check no trace/],
  ['no content', [NO_CONTENT], [], 1, /loop could check no trace.*CAPTURE_MESSAGE_CONTENT/],
  ['empty messages', [EMPTY_MESSAGES], [], 1, /output was not captured/],
  ['one service with no content', [HEALTHY, NO_CONTENT.replaceAll('agent-app', 'dark')], [], 1, /no trace of dark/],
  ['no input for the detector', [HEALTHY], ['--detectors', 'convergence'], 1, /convergence .*It needs/],
  ['a cut', [CUT], [], 2, /only in part.*line 2.*cut off/],
  ['an invalid span', [HEALTHY + encodeTracesJson([plainSpan(1, { spanId: 'ab' })])], [], 2, /only in part.*spanId/],
  ['an archive', [HEALTHY, Buffer.from('504b03040000', 'hex')], [], 2, /only in part.*zip/],
])('--fail-on fails on %s, and says why', async (_name, files, flags, code, reason) => {
  const result = await analyze(files, '--fail-on', 'warning', ...flags)
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(reason) })
})

test.each([
  ['a healthy run among other things', [HEALTHY, NO_AGENT, 'A README', '{"resourceMetrics":[]}'], []],
  ['no content where none is needed', [NO_CONTENT], ['--detectors', 'runaway']],
])('--fail-on passes %s', async (_name, files, flags) => {
  expect((await analyze(files, '--fail-on', 'warning', ...flags)).code).toBe(0)
})

test('without --fail-on, a cut is a warning', async () => {
  expect(await analyze([CUT])).toMatchObject({ code: 0, stderr: expect.stringContaining('cut off') })
})
