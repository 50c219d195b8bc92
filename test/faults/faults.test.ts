import { expect, test } from 'vitest'
import { runFaults } from './harness.ts'

test.each([
  ['embedded', 10],
  ['server', 16],
] as const)(
  'under faults, %s storage loses nothing and the findings are those of analyze',
  async (storage, faults) => {
    const report = await runFaults({ storage, faults, seed: 1 })
    expect(report.problems).toEqual([])
    for (const count of ['findings', 'alerts', 'poisonSetAside']) expect(report.counts[count]).toBeGreaterThan(0)
    expect(report.counts.forwardedMoreThanOnce).toBeGreaterThan(0)
    expect(Object.entries(report.faults).filter(([, { hit }]) => hit === 0)).toEqual([])
  },
  600_000,
)
