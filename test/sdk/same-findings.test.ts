import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readBatches } from '../../src/otlp/files/read.ts'
import { SpanwatchProcessor } from '../../src/sdk/index.ts'
import { packagePath } from '../../src/support/paths.ts'
import { analyzeBatches, noModels } from '../support/analyze.ts'
import { play } from './play.ts'

const files = ['cases/traces', 'frameworks'].flatMap((folder) =>
  readdirSync(packagePath(`test/fixtures/${folder}`))
    .filter((name) => name.includes('.json'))
    .map((name) => `${folder}/${name}`),
)

const labelOf = ({ detector, trace_id, onset_time, time }) => [detector, trace_id, onset_time, time].join(' ')

test.each(files)('the SDK raises what analyze finds in %s, and nothing else', async (file) => {
  const batches = []
  for await (const batch of readBatches(packagePath(`test/fixtures/${file}`), { onProblem: expect.fail }))
    batches.push(batch)
  const { alarms } = await analyzeBatches(batches, { models: noModels })
  const heard = []
  const faults = []
  const logger = { info() {}, warn: (...fault) => faults.push(fault), error: (...fault) => faults.push(fault) }
  const processor = new SpanwatchProcessor({ onFinding: (finding) => heard.push(finding), logger })
  play(
    processor,
    batches.flatMap(({ spans }) => spans),
    batches.flatMap(({ logs }) => logs),
  )
  await processor.shutdown()
  expect(faults).toEqual([])
  expect(heard.filter(({ status }) => status !== 'active')).toEqual([])
  // An incident that two detectors see is raised by one of them.
  expect(alarms.map(labelOf)).toEqual(expect.arrayContaining(heard.map(labelOf)))
  expect(heard.length > 0).toBe(alarms.length > 0)
})
