import { expect, test } from 'vitest'
import { verdictOn } from './verdict.ts'

function verdictWith({ finishTextOf = async () => {}, storedSpans = 1, findings = [] }) {
  const summary = { trace_id: 't', spans: 1, checks: { loop: 'checked', grounding: 'pending' }, check_notes: {} }
  const spanIds = new Set(Array.from({ length: storedSpans }, (_, index) => index))
  const store = {
    records: { idsOf: async () => new Map([['t', { spanIds }]]) },
    traces: { get: async () => [summary] },
    findings: { ofTraces: async () => findings },
    setAside: { reasonsFor: async () => [] },
  }
  const pipeline = { finishTextOf, mutes: { current: async () => () => false } }
  return verdictOn({ traceId: 't' }, { pipeline, store }, { stories: async () => [] }, { waitMs: 10, isShared: true })
}

test('a run is healthy only when its checks are done, here and in other processes', async () => {
  const never = () => new Promise(() => {})
  expect(await verdictWith({})).toMatchObject({ verdict: 'healthy', complete: true, pending: ['grounding'] })
  expect(await verdictWith({ finishTextOf: never })).toMatchObject({ verdict: 'unknown', complete: false })
  expect(await verdictWith({ storedSpans: 2 })).toMatchObject({ verdict: 'unknown', complete: false })
  const findings = [{ status: 'active', severity: 'critical' }]
  expect(await verdictWith({ finishTextOf: never, findings })).toMatchObject({ verdict: 'critical', complete: false })
})
