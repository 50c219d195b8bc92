import { expect, test } from 'vitest'
import { runFaults } from './harness.ts'

test.each([
  ['embedded', 7],
  ['server', 10],
] as const)(
  'under faults, %s storage loses nothing and the findings are those of analyze',
  async (storage, faults) => {
    const report = await runFaults({ storage, faults, seed: 1 })
    expect(report.problems).toEqual([])
    expect(report.counts.findings).toBeGreaterThan(0)
    expect(report.counts.forwardedMoreThanOnce).toBeGreaterThan(0)
    expect(Object.entries(report.faults).filter(([, { hit }]) => hit === 0)).toEqual([])
  },
  600_000,
)
