import { writeFileSync } from 'node:fs'

/** One measurement, made with its source left out of the fit. The docs' tables are written from these. */
export interface Figure {
  readonly set: string
  readonly slice: string
  readonly metric: 'recall' | 'false_alarms' | 'precision' | 'f1'
  readonly value: number
  readonly counts: { readonly tp: number; readonly fn: number; readonly fp: number; readonly tn: number }
}

/** The metrics that these rows can give. */
export function figuresOf(
  set: string,
  slice: string,
  rows: readonly { label: boolean; isFlagged: boolean }[],
): Figure[] {
  const count = (label: boolean, isFlagged: boolean): number =>
    rows.filter((row) => row.label === label && row.isFlagged === isFlagged).length
  const counts = { tp: count(true, true), fn: count(true, false), fp: count(false, true), tn: count(false, false) }
  const { tp, fn, fp, tn } = counts
  const isMixed = tp + fn > 0 && fp + tn > 0
  const values: [Figure['metric'], number][] = [
    ['recall', tp / (tp + fn)],
    ['false_alarms', fp / (fp + tn)],
    ['precision', isMixed ? tp / (tp + fp) : Number.NaN],
    ['f1', isMixed ? (2 * tp) / (2 * tp + fp + fn) : Number.NaN],
  ]
  return values
    .filter(([, value]) => !Number.isNaN(value))
    .map(([metric, value]) => ({ set, slice, metric, value: Number(value.toFixed(3)), counts }))
}

export function writeFigures(file: URL, figures: readonly Figure[]): void {
  writeFileSync(file, `[\n${figures.map((figure) => `  ${JSON.stringify(figure)}`).join(',\n')}\n]\n`)
}
