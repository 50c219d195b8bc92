// Compares ways of finding doom loops on labelled reasoning, and measures the trajectory codec.
// Usage: npm run bench:doom -- CORPUS_DIR [--fit]    The folder holds doom.jsonl.gz and doom.labels.jsonl.
import { parseArgs } from 'node:util'
import { doomLoopOptions } from '../src/detectors/doom-loop/options.ts'
import { compressionRatio, decode, encode } from '../src/models/trajectory/codec.ts'
import { cosineDistance, toEuclidean } from '../src/models/trajectory/distance.ts'
import { Trajectory } from '../src/models/trajectory/trajectory.ts'
import type { Models } from '../src/models/types.ts'
import { checkRun } from '../src/offline/analyze/index.ts'
import { noModels, realModels, setupFor } from '../test/support/analyze.ts'
import { printFit } from './doom/fit.ts'
import { type Passage, readPassages } from './doom/passages.ts'

/** Gives the number of the step at which it raises an alarm, if it does. */
type Method = (passage: Passage) => Promise<number | undefined>

const { epsilon } = doomLoopOptions.parse({})
/** Each baseline raises an alarm at this many revisits in a row. */
const IN_A_ROW = 3
const GRAM_WORDS = 3
const MAX_ERRORS = [0.05, 0.2, 0.5]

const textsOf = ({ answer }: Passage): string[] => answer.thoughts.map(({ text }) => text)

function alarmStep(revisits: readonly boolean[]): number | undefined {
  const start = revisits.findIndex((_, at) => revisits.slice(at, at + IN_A_ROW).filter(Boolean).length === IN_A_ROW)
  return start < 0 ? undefined : start + IN_A_ROW
}

/** A revisit is a step whose word trigrams have all come before. */
const nGrams: Method = async (passage) => {
  const seen = new Set<string>()
  const revisits = textsOf(passage).map((text) => {
    const words = text.toLowerCase().split(/\s+/)
    const grams = words.slice(0, 1 - GRAM_WORDS).map((_, at) => words.slice(at, at + GRAM_WORDS).join(' '))
    const before = seen.size
    for (const gram of grams.length > 0 ? grams : [text]) seen.add(gram)
    return seen.size === before
  })
  return alarmStep(revisits)
}

/** A revisit is a step within ε of the last step that was none. */
const deadband: Method = async (passage) => {
  let kept: Float32Array | undefined
  const revisits = (await realModels.embed(textsOf(passage))).map((vector) => {
    const isRevisit = kept !== undefined && cosineDistance(vector, kept) <= epsilon
    if (!isRevisit) kept = vector
    return isRevisit
  })
  return alarmStep(revisits)
}

/** A revisit is a step within ε of any earlier one. */
const exactSearch: Method = async (passage) => {
  const steps = await new Trajectory(realModels, '', epsilon).add('', textsOf(passage))
  return alarmStep(steps.map(({ match }) => match !== undefined))
}

function detector(models: Models): Method {
  const setup = setupFor({ only: ['doom_loop'], models })
  return async ({ run }) => {
    const { findings } = await checkRun(run, setup)
    return findings.find(({ severity }) => severity !== 'info')?.evidence.detected_sentence as number | undefined
  }
}

const mean = (values: readonly number[]): string =>
  (values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(1)

async function alarmCell(method: Method, passages: readonly Passage[]): Promise<string> {
  const steps = await Promise.all(passages.map(method))
  const delays = passages.flatMap(({ onsetStep }, index) => {
    const step = steps[index]
    return step === undefined || onsetStep === undefined ? [] : [step - onsetStep]
  })
  const alarms = steps.filter((step) => step !== undefined).length
  return delays.length > 0 ? `${alarms} (${mean(delays)})` : String(alarms)
}

async function codecCell(maxError: number, passages: readonly Passage[]): Promise<string> {
  const ratios: number[] = []
  let greatest = 0
  for (const passage of passages) {
    const vectors = await realModels.embed(textsOf(passage))
    const frames = encode(vectors, maxError)
    ratios.push(compressionRatio(frames))
    for (const [index, decoded] of decode(frames).entries())
      greatest = Math.max(greatest, toEuclidean(cosineDistance(decoded, vectors[index] as Float32Array)))
  }
  return `${mean(ratios)}× (${greatest.toFixed(3)})`
}

type Column = (passages: readonly Passage[]) => Promise<string>

async function printTable(title: string, passages: readonly Passage[], columns: [string, Column][]): Promise<void> {
  const groupOf = ({ source, kind }: Passage): string => `${source} ${kind}`
  const printRow = (cells: readonly string[]): void => console.log(`| ${cells.join(' | ')} |`)
  const heads = ['Passages', 'Count', ...columns.map(([name]) => name)]
  console.log(`${title}\n`)
  printRow(heads)
  printRow(heads.map(() => '---'))
  for (const name of [...new Set(passages.map(groupOf))].sort()) {
    const group = passages.filter((passage) => groupOf(passage) === name)
    printRow([name, String(group.length), ...(await Promise.all(columns.map(([, cellOf]) => cellOf(group))))])
  }
  console.log()
}

const { values, positionals } = parseArgs({ options: { fit: { type: 'boolean' } }, allowPositionals: true })
if (!positionals[0]) throw new Error('Usage: npm run bench:doom -- CORPUS_DIR [--fit]')
const passages = await readPassages(positionals[0])
if (values.fit) await printFit(passages, realModels)
else {
  const methods = {
    'n-grams': nGrams,
    Deadband: deadband,
    'Exact search alone': exactSearch,
    'doom_loop, no model': detector(noModels),
    doom_loop: detector(realModels),
  }
  await printTable(
    'Alarms (and mean steps after onset). On coherent passages they are false.',
    passages,
    Object.entries(methods).map(([name, method]) => [name, (group) => alarmCell(method, group)]),
  )
  await printTable(
    'Mean compression ratio (and greatest error), by the error allowed.',
    passages,
    MAX_ERRORS.map((maxError) => [String(maxError), (group) => codecCell(maxError, group)]),
  )
}
await realModels.close()
