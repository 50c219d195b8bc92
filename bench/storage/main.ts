// Measures the storage layout on the embedded engine. `npm run bench:storage -- PART` runs only ingest, lookups or fleet.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { openStore, type Store } from '../../src/store/index.ts'
import { SHAPES } from '../traffic/index.ts'
import { measureFleet } from './fleet.ts'
import { measureIngest } from './ingest.ts'
import { fill, timeLookups } from './lookups.ts'

const WORKLOADS = [
  { shape: SHAPES['1 KB'], runs: 5000 },
  { shape: SHAPES['10 KB'], runs: 600 },
  { shape: SHAPES['100 KB'], runs: 50 },
]
const MILLION = 1_000_000

async function withEmptyStore<T>(use: (store: Store) => Promise<T>): Promise<T> {
  const data = mkdtempSync(join(tmpdir(), 'spanwatch-bench-'))
  const store = await openStore({ role: 'owner', data })
  try {
    return await use(store)
  } finally {
    await store.close()
    rmSync(data, { recursive: true })
  }
}

const rounded = (value: number) => Number(value.toFixed(1))

async function ingest(): Promise<void> {
  const rows = []
  for (const { shape, runs } of WORKLOADS) {
    const result = await withEmptyStore((store) => measureIngest(store, shape, runs))
    rows.push({
      spans: result.spans,
      'bytes a span': Math.round(result.otlpBytes / result.spans),
      'OTLP / disk': rounded(result.otlpBytes / result.diskBytes),
      'OTLP / disk, plain': rounded(result.otlpBytes / result.plainDiskBytes),
      'CPU ms': Math.round(result.cpuMs),
      'CPU ms, plain': Math.round(result.plainCpuMs),
    })
  }
  console.table(rows)
}

async function lookups(store: Store): Promise<void> {
  await fill(store, 0, MILLION)
  const small = await timeLookups(store, MILLION)
  await fill(store, MILLION, 10 * MILLION)
  const large = await timeLookups(store, 10 * MILLION)
  console.table(
    Array.from(small, ([lookup, before]) => {
      const after = large.get(lookup) ?? Number.NaN
      return { lookup, 'ms at 1M': rounded(before), 'ms at 10M': rounded(after), growth: rounded(after / before) }
    }),
  )
}

const PARTS = {
  ingest,
  lookups: () => withEmptyStore(lookups),
  fleet: async () => console.table(await withEmptyStore((store) => measureFleet(store, MILLION))),
}
const [chosen] = process.argv.slice(2)
for (const [name, measure] of Object.entries(PARTS)) if (chosen === undefined || chosen === name) await measure()
