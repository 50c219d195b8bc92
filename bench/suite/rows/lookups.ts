import { openStore } from '../../../src/store/index.ts'
import { fill, timeLookups } from '../../storage/lookups.ts'
import { figure } from '../figures.ts'
import { scratchFolder } from '../sides/process.ts'
import { atMost, type Line, type Settings } from '../table.ts'

const FEW = 1_000_000
const MANY = 10_000_000
const LOOKUPS = ['one trace', 'newest 50 findings']

export async function* lookups({ scale }: Settings): AsyncGenerator<Line> {
  const [few, many] = [FEW * scale, MANY * scale]
  const store = await openStore({ role: 'owner', data: scratchFolder() })
  try {
    await fill(store, 0, few)
    const before = await timeLookups(store, few, LOOKUPS)
    await fill(store, few, many)
    for (const [name, ms] of await timeLookups(store, many, LOOKUPS)) {
      const msBefore = before.get(name) ?? Number.NaN
      yield {
        measure: `Reading ${name} out of ${figure(many)} spans`,
        ours: `${figure(ms)} ms`,
        beside: `Out of ${figure(few)}: ${figure(msBefore)} ms`,
        result: atMost(ms / msBefore, { target: 2, unit: '×' }),
      }
    }
  } finally {
    await store.close()
  }
}
