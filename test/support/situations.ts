import { describe, expect, test } from 'vitest'
import { analyzeSpans, noModels } from './analyze.ts'

/** `situations` has, under each kind and under `none`, functions that give a run's spans or its script. */
export function testSituations(detector, situations) {
  describe.each(Object.keys(situations))('%s', (kind) => {
    test.each(Object.entries(situations[kind]))('%s', async (_, play) => {
      const run = play()
      const { alarms } = await analyzeSpans(run.end?.() ?? run, { only: [detector], models: noModels })
      expect([...new Set(alarms.map((alarm) => alarm.kind))]).toEqual(kind === 'none' ? [] : [kind])
    })
  })
}
