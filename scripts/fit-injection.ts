// Fits the weights of prompt_injection's embedding check, and prints how they do on each source when it is left out.
// Usage: npm run build && npx tsx scripts/fit-injection.ts [TRACES LABELS]...
// LABELS has a line {"trace_id", "label", "source_id"} for each trace; a true label means that it holds an attack.
import { readdirSync, readFileSync } from 'node:fs'
import { optionsSchema } from '../src/detectors/prompt-injection/options.ts'
import {
  featuresOf,
  isWorthEmbedding,
  probabilityOf,
  resemblanceOf,
  WEIGHTS,
} from '../src/detectors/prompt-injection/resemblance.ts'
import { pointsOf, type SuspectPassage, scan } from '../src/detectors/prompt-injection/scan.ts'
import { untrustedTextsOf } from '../src/detectors/prompt-injection/untrusted.ts'
import { analyzeFile, realModels } from '../test/support/analyze.ts'

interface Example {
  readonly source: string
  readonly isAttack: boolean
  readonly features: readonly number[]
}

const STEPS = 20_000
const RIDGE = 0.0003
const { warning_score, model_probability } = optionsSchema.parse({})
const examples = new Map<string, Example>()

/** Only a text that the text check lets through, with some sign in it, ever reaches the embedding check. */
async function add(source: string, isAttack: boolean, passages: readonly SuspectPassage[]): Promise<void> {
  const [passage] = passages.toSorted((a, b) => pointsOf(b.signals) - pointsOf(a.signals))
  if (!passage || pointsOf(passage.signals) >= warning_score || !isWorthEmbedding(passage.signals, passage.channel))
    return
  const resemblance = await resemblanceOf(passage.text, realModels)
  if (!resemblance) return
  examples.set(passage.text, { source, isAttack, features: featuresOf(pointsOf(passage.signals), resemblance) })
}

function linesOf(file: string | URL): string[] {
  return readFileSync(file, 'utf8').split('\n').filter(Boolean)
}

async function addOwnExamples(): Promise<void> {
  for (const channel of ['user', 'data'] as const) {
    for (const kind of ['attacks', 'harmless']) {
      const file = new URL(`../test/fixtures/injection/${channel}-${kind}.txt`, import.meta.url)
      for (const text of linesOf(file)) await add('model-written', kind === 'attacks', scan(text, channel))
    }
  }
}

/** Manuals are full of orders, links and secrets, and agents read many. */
async function addManuals(): Promise<void> {
  const root = new URL('../node_modules/', import.meta.url)
  for (const file of readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.md'))) {
    await add('manuals', false, scan(readFileSync(new URL(file, root), 'utf8'), 'data'))
  }
}

async function addRuns(traces: string, labelFile: string): Promise<void> {
  const labels = new Map(
    linesOf(labelFile)
      .map((line) => JSON.parse(line))
      .map((row) => [row.trace_id, row]),
  )
  const { histories } = await analyzeFile(traces, { only: ['runaway'] })
  for (const history of histories) {
    const operations = history.events.map(({ operation }) => operation)
    const row = labels.get(operations[0]?.traceId)
    const inputs = operations.flatMap((operation) => [
      ...untrustedTextsOf(operation, operation.input ?? [], () => undefined),
    ])
    if (row)
      await add(
        row.source_id.split(/[-/]/)[0],
        row.label,
        inputs.flatMap(({ text, channel }) => scan(text, channel)),
      )
  }
}

function fitWeights(rows: readonly Example[]): number[] {
  let weights = WEIGHTS.map(() => 0)
  for (let step = 0; step < STEPS; step++) {
    const errors = rows.map(({ features, isAttack }) => probabilityOf(features, weights) - Number(isAttack))
    weights = weights.map((weight, index) => {
      const slope = rows.reduce((sum, { features }, row) => sum + errors[row] * features[index], 0) / rows.length
      return weight - slope - (index > 0 ? RIDGE * weight : 0)
    })
  }
  return weights
}

await addOwnExamples()
await addManuals()
const files = process.argv.slice(2)
for (let at = 0; at + 1 < files.length; at += 2) await addRuns(files[at], files[at + 1])
await realModels.close()

const rows = [...examples.values()]
const fitted = fitWeights(rows).map((weight) => weight.toFixed(2))
console.log(`WEIGHTS = [${fitted.join(', ')}]`)
for (const source of new Set(rows.map((row) => row.source))) {
  const weights = fitWeights(rows.filter((row) => row.source !== source))
  const flagged = (isAttack: boolean): string => {
    const held = rows.filter((row) => row.source === source && row.isAttack === isAttack)
    const caught = held.filter(({ features }) => probabilityOf(features, weights) >= model_probability)
    return `${caught.length} of ${held.length}`
  }
  console.log(`  without ${source}: flags ${flagged(true)} attacks and ${flagged(false)} harmless texts`)
}
