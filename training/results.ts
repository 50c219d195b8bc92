import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { toHundredths } from '../src/detectors/shared/logistic.ts'

export interface Outcome {
  readonly slice: string
  readonly label: boolean
  readonly isFlagged: boolean
}

export interface Result {
  readonly set: string
  readonly slice: string
  /** What was left out of the fit in turn. */
  readonly left_out: string
  readonly metric: string
  readonly value: number
  readonly counts: Readonly<Record<string, number>>
}

/** Recall, false alarms, F1 and balanced accuracy for each slice and for `all`, where each is defined. */
export function resultsOf(set: string, left_out: string, outcomes: readonly Outcome[]): Result[] {
  return [...new Set(outcomes.map(({ slice }) => slice).sort()), 'all'].flatMap((slice) => {
    const rows = outcomes.filter((outcome) => slice === 'all' || outcome.slice === slice)
    const [faulty, sound] = [true, false].map((label) => rows.filter((row) => row.label === label))
    const [caught, flagged] = [faulty, sound].map((some) => some.filter(({ isFlagged }) => isFlagged).length)
    const [recall, false_alarms] = [caught / faulty.length, flagged / sound.length]
    const balanced = (recall + 1 - false_alarms) / 2
    const f1 = Number.isNaN(balanced) ? Number.NaN : (2 * caught) / (caught + flagged + faulty.length)
    const counts = { positives: faulty.length, caught, negatives: sound.length, flagged }
    return Object.entries({ recall, false_alarms, f1, balanced })
      .filter(([, value]) => !Number.isNaN(value))
      .map(([metric, value]) => ({ set, slice, left_out, metric, value: Number(value.toFixed(3)), counts }))
  })
}

/** For each band of confidence, the share of its findings that are right. */
export function calibrationOf(
  set: string,
  left_out: string,
  findings: readonly { readonly confidence: number; readonly label: boolean }[],
  edges: readonly number[] = [0.5, 0.7, 0.85, 1],
): Result[] {
  return edges.slice(1).flatMap((to, index) => {
    const rows = findings.filter(({ confidence }) => confidence >= edges[index] && (confidence < to || to === 1))
    const right = rows.filter(({ label }) => label).length
    const slice = `confidence ${edges[index]} to ${to}`
    const counts = { findings: rows.length, right }
    return rows.length > 0
      ? { set, slice, left_out, metric: 'precision', value: toHundredths(right / rows.length), counts }
      : []
  })
}

const fileOf = (name: string): URL => new URL(`results/${name}.json`, import.meta.url)

export function readResults(name: string): Result[] {
  return existsSync(fileOf(name)) ? JSON.parse(readFileSync(fileOf(name), 'utf8')) : []
}

/** The docs' tables are written from these files. */
export function writeResults(name: string, results: readonly Result[]): void {
  writeFileSync(fileOf(name), `${JSON.stringify(results, null, 2)}\n`)
  for (const { set, slice, left_out, metric, value, counts } of results)
    console.log(set, `(${left_out})`, slice, metric, value, Object.values(counts).join('/'))
}
