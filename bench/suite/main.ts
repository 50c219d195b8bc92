// Measures the figures in docs/performance.md.
import { cpus, totalmem } from 'node:os'
import { Command, Option } from 'commander'
import { messageOf } from '../../src/support/errors.ts'
import { analyzeGrowth, analyzeWorkers, importGrowth, startUp } from './rows/analyze.ts'
import { besideFloor, besidePhoenix } from './rows/ingest.ts'
import { largeResult } from './rows/large-result.ts'
import { latency } from './rows/latency.ts'
import { longRun } from './rows/long-run.ts'
import { lookups } from './rows/lookups.ts'
import { memory } from './rows/memory.ts'
import { accuracy, besidePisama } from './rows/pisama.ts'
import { besideRelease, realRuns } from './rows/real-runs.ts'
import { subAgents } from './rows/sub-agents.ts'
import { models } from './sides/in-process.ts'
import { HEADER, type Row, render } from './table.ts'

const ROWS: Record<string, Row> = {
  release: besideRelease,
  real: realRuns,
  phoenix: besidePhoenix,
  floor: besideFloor,
  latency,
  'large-result': largeResult,
  memory,
  pisama: besidePisama,
  'long-run': longRun,
  'sub-agents': subAgents,
  lookups,
  analyze: analyzeGrowth,
  workers: analyzeWorkers,
  import: importGrowth,
  start: startUp,
  accuracy,
}
const NEED_CORPUS = ['release', 'real', 'accuracy']
const FULL = { repeats: 5, scale: 1 }
const QUICK = { repeats: 1, scale: 0.1 }

const { only, quick, corpus } = new Command('npm run bench --')
  .addOption(new Option('--only <row...>', 'measure only these').choices(Object.keys(ROWS)))
  .option('--quick', 'a tenth of the work, once: enough to see that it runs, and too little to compare')
  .option('--corpus <folder>', 'labelled real runs, for the rows release, real and accuracy')
  .parse()
  .opts()
if (process.platform !== 'linux')
  throw new Error('The benchmark reads CPU time and memory from /proc, so it needs Linux.')
// Leaving through `exit` ends the child processes and removes their data.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1))

console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.version}\n`)
console.log(HEADER)
const rows: string[] = only ?? Object.keys(ROWS).filter((name) => corpus || !NEED_CORPUS.includes(name))
for (const name of rows) {
  try {
    for await (const line of ROWS[name]({ ...(quick ? QUICK : FULL), corpus })) console.log(render(line))
  } catch (error) {
    console.log(render({ measure: name, ours: 'not measured' }))
    console.error(messageOf(error))
    process.exitCode = 1
  }
}
if (!only && !corpus) console.log(`\nSkipped, for lack of --corpus: ${NEED_CORPUS.join(', ')}.`)
console.log(`\nIt took ${Math.ceil(process.uptime() / 60)} min.`)
await models.close()
