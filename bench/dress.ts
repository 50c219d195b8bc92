// How many loop verdicts change when the same runs are recorded in other ways.
// Usage: npm run bench:dress -- TRACES. The traces must follow the GenAI conventions.

import { groupByTrace } from '../src/engine/join-logs.ts'
import { readBatches } from '../src/otlp/files/read.ts'
import { analyzeSpans, realModels } from '../test/support/analyze.ts'
import { DRESS_NAMES, dressed } from '../test/support/dress.ts'

async function loopingTraces(runs: unknown[][]): Promise<Set<string>> {
  const { alarms } = await analyzeSpans(runs.flat(), { only: ['loop', 'stagnation', 'doom_loop'] })
  return new Set(alarms.map(({ trace_id }) => trace_id))
}

const [path] = process.argv.slice(2)
if (!path) throw new Error('Name a file of traces.')
const batches = []
for await (const batch of readBatches(path, { onProblem: console.error })) batches.push(batch)
const runs = [...groupByTrace(batches).values()].map(({ spans }) => [...spans.values()])
const plain = await loopingTraces(runs)
console.log(
  `${runs.length} runs, ${plain.size} with a loop\n\n| Recorded with | Loops lost | Loops gained |\n|---|---|---|`,
)
for (const name of DRESS_NAMES) {
  const found = await loopingTraces(dressed(name, runs))
  const lost = [...plain].filter((id) => !found.has(id))
  const gained = [...found].filter((id) => !plain.has(id))
  console.log(`| ${name} | ${lost.length} | ${gained.length} |`)
  if (lost.length + gained.length > 0) console.error(`  lost: ${lost.join(' ')}\n  gained: ${gained.join(' ')}`)
}
await realModels.close()
