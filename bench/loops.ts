// Scores the loop detector against simple rules on labelled runs: npm run bench:loops -- CORPUS_DIR
// The folder holds loops.jsonl.gz and healthy.jsonl.gz (OTLP/JSON lines), and for each a .labels.jsonl with
// {"trace_id", "slice", "label"} on each line.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { embeddedText, stepText } from '../src/annotations/step-text.ts'
import { DEFAULT_DRIFT_RULES, diminishingReturns, noDrift } from '../src/detectors/stagnation/drift.ts'
import type { Step, ToolCall } from '../src/history/step.ts'
import { cosine } from '../src/models/vectors.ts'
import { analyzeFile, realModels } from '../test/support/analyze.ts'

interface Run {
  readonly slice: string
  readonly label: boolean
  readonly steps: readonly Step[]
  readonly hasAlarm: boolean
}

const REPEATS = 3

function repeatsBy(keyOf: (call: ToolCall) => unknown[]): (run: Run) => boolean {
  return ({ steps }) => {
    const counts = new Map<string, number>()
    for (const call of steps.flatMap(({ calls }) => calls).filter(({ ran }) => ran)) {
      const key = JSON.stringify(keyOf(call))
      counts.set(key, (counts.get(key) ?? 0) + 1)
    }
    return [...counts.values()].some((count) => count >= REPEATS)
  }
}

/** What `stagnation` would report if it took each step's distance from the task, by embedding, for its drift. */
async function driftFromEmbeddings({ steps }: Run, rules: readonly (typeof noDrift)[]): Promise<boolean> {
  const task = embeddedText(steps.find(({ userInput }) => userInput)?.userInput ?? '')
  if (task === undefined) return false
  const [goal, ...vectors] = await realModels.embed([task, ...steps.flatMap((step) => stepText(step) ?? [])])
  const scores = vectors.map((vector) => 1 - cosine(goal, vector))
  return scores.some((_, index) => rules.some((rule) => rule(scores.slice(0, index + 1), DEFAULT_DRIFT_RULES)))
}

const METHODS: Record<string, (run: Run) => boolean | Promise<boolean>> = {
  'same call 3 times': repeatsBy(({ name, arguments: given }) => [name, given]),
  'same call and result 3 times': repeatsBy(({ name, arguments: given, result, error }) => [
    name,
    given,
    result,
    error,
  ]),
  loop: ({ hasAlarm }) => hasAlarm,
  'embedded drift, both kinds': (run) => driftFromEmbeddings(run, [noDrift, diminishingReturns]),
  'embedded drift, no_drift': (run) => driftFromEmbeddings(run, [noDrift]),
}

async function runsOf(folder: string, set: string): Promise<Run[]> {
  const { alarms, traces, histories } = await analyzeFile(join(folder, `${set}.jsonl.gz`), { only: ['loop'] })
  const flagged = new Set(alarms.map(({ trace_id }) => trace_id))
  const analysed = new Set(traces.map(({ trace_id }) => trace_id))
  const lines = readFileSync(join(folder, `${set}.labels.jsonl`), 'utf8')
    .trim()
    .split('\n')
  return lines.map((line) => {
    const { trace_id: id, slice, label } = JSON.parse(line)
    if (!analysed.has(id)) throw new Error(`${set}.jsonl.gz lacks the labelled trace ${id}`)
    const events = histories.flatMap((history) => [...history.lanesOf(id)]).flatMap(({ builder }) => builder.events)
    const steps = events.flatMap((event) => (event.type === 'step' ? event.step : []))
    return { slice, label, steps, hasAlarm: flagged.has(id) }
  })
}

async function scoreOf(runs: readonly Run[], flags: (run: Run) => boolean | Promise<boolean>): Promise<string[]> {
  const verdicts = await Promise.all(runs.map(flags))
  const loops = runs.filter(({ label }) => label).length
  const found = runs.filter(({ label }, index) => label && verdicts[index]).length
  const wrong = verdicts.filter(Boolean).length - found
  const falseAlarms = `${wrong} of ${runs.length - loops}`
  if (loops === 0) return ['', falseAlarms]
  const precision = found + wrong > 0 ? (found / (found + wrong)).toFixed(2) : ''
  return [`${found} of ${loops}`, falseAlarms, precision, ((2 * found) / (found + wrong + loops)).toFixed(2)]
}

function printRow([slice, method, ...cells]: string[]): void {
  console.log(slice.padEnd(9) + method.padEnd(30) + cells.map((cell) => cell.padStart(14)).join(''))
}

const [folder] = process.argv.slice(2)
if (!folder || !existsSync(join(folder, 'loops.jsonl.gz'))) {
  console.error('Give the folder that holds loops.jsonl.gz and healthy.jsonl.gz: npm run bench:loops -- CORPUS_DIR')
  process.exit(2)
}
const labelled = await runsOf(folder, 'loops')
const slices = [...new Set(labelled.map(({ slice }) => slice))].sort()
const groups: [string, Run[]][] = [
  ...slices.map((name): [string, Run[]] => [name, labelled.filter(({ slice }) => slice === name)]),
  ['all', labelled],
  ['healthy', await runsOf(folder, 'healthy')],
]
printRow(['runs', 'method', 'found', 'false alarms', 'precision', 'F1'])
for (const [name, runs] of groups) {
  for (const [method, flags] of Object.entries(METHODS)) printRow([name, method, ...(await scoreOf(runs, flags))])
}
await realModels.close()
