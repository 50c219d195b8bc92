import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { packagePath } from '../src/support/paths.ts'
import { analyzeFile } from './support/analyze.ts'

const folder = packagePath('test/fixtures/cases')
const cases = JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8'))

/** A pattern is `*`, a detector or `detector/kind`, or several of those joined by `|`. */
const matching = (findings, pattern) =>
  findings.filter(({ detector, kind }) =>
    pattern.split('|').some((p) => ['*', detector, `${detector}/${kind}`].includes(p)),
  )

test.each(Object.entries(cases))('%s', async (name, want) => {
  const { findings, alarms, traces } = await analyzeFile(`${folder}/traces/${name}.json`)
  expect(traces.map(({ trace_id }) => trace_id).sort()).toEqual([...want.trace_ids].sort())
  for (const pattern of want.flagged ?? []) expect(matching(alarms, pattern), pattern).not.toEqual([])
  for (const pattern of want.noted ?? []) expect(matching(findings, pattern), pattern).not.toEqual([])
  for (const pattern of want.silent ?? []) expect(matching(alarms, pattern)).toEqual([])
  for (const [pattern, count] of Object.entries(want.count ?? {})) expect(matching(alarms, pattern)).toHaveLength(count)
  for (const [pattern, severity] of Object.entries(want.severity ?? {})) {
    const severities = matching(findings, pattern).map((finding) => finding.severity)
    expect(['critical', 'warning', 'info'].find((each) => severities.includes(each))).toBe(severity)
  }
  for (const [field, value] of Object.entries(want.trace ?? {}))
    expect(traces[0][field], field).toEqual(typeof value === 'number' ? expect.closeTo(value, 6) : value)
})
