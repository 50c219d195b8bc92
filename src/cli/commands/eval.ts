import type { Severity } from '../../detectors/incident.ts'
import { analyze } from '../../offline/analyze/index.ts'
import { type Evaluation, evaluate, type Mistake, type Score } from '../../offline/evaluate/index.ts'
import { forStoredRuns, readStoredRuns } from '../../offline/stored-runs.ts'
import { UserError } from '../../support/errors.ts'
import { excerpt, formatCount, plural } from '../../support/text.ts'
import { contextOf } from '../context.ts'
import { type LabelOptions, withLabels } from '../labelled-input.ts'
import { readFiles } from '../read-files.ts'
import { alignColumns } from '../render/columns.ts'
import { withSetup } from '../setup.ts'
import { colors, jsonLine, print, safe } from '../terminal.ts'

interface Options extends LabelOptions {
  readonly format: 'pretty' | 'jsonl'
  readonly severity: Severity
}

const MISTAKES_SHOWN = 20

export async function run(files: string[], options: Options): Promise<void> {
  const context = await contextOf(options)
  const { scores, mistakes, absent, unlabelled } = await withLabels(context, files, options, (labels, store) => {
    if (labels.size === 0)
      throw new UserError('There are no labels. Give --labels FILE, or mark stored findings as right or wrong.')
    const batches = store ? readStoredRuns(store, labels.keys()) : readFiles(files, context.logger)
    return withSetup(context, (setup) =>
      evaluate(analyze(batches, store ? forStoredRuns(setup) : setup), labels, options.severity),
    )
  })
  if (absent.length > 0)
    context.logger.warn(`The input lacks ${plural(absent.length, 'labelled trace')}, such as ${absent[0]}.`)
  if (scores.length === 0) throw new UserError('No trace in the input has a label for a detector that ran.')
  if (unlabelled > 0) context.logger.info(`Left out ${plural(unlabelled, 'trace')} with no label.`)
  await print(...(options.format === 'jsonl' ? [...mistakes, ...scores].map(jsonLine) : render({ scores, mistakes })))
}

function render({ scores, mistakes }: Pick<Evaluation, 'scores' | 'mistakes'>): string[] {
  const heads = ['detector', 'found', 'missed', 'false alarms', 'healthy', 'precision', 'recall', 'F1']
  const [head = '', ...rows] = alignColumns([heads, ...scores.map(cellsOf)])
  return [
    colors.bold(head),
    ...rows,
    ...listed(
      'Missed',
      mistakes.filter(({ type }) => type === 'miss'),
    ),
    ...listed(
      'False alarms',
      mistakes.filter(({ type }) => type === 'false_alarm'),
    ),
  ]
}

function cellsOf(score: Score): string[] {
  const { true_positives: found, false_negatives: missed, false_positives: alarms, true_negatives: quiet } = score
  return [
    score.slice === null ? score.detector : `  ${safe(excerpt(score.slice, 40))}`,
    ...[found, missed, alarms, alarms + quiet].map(formatCount),
    ...[score.precision, score.recall, score.f1].map((value) => value?.toFixed(3) ?? '-'),
  ]
}

function listed(title: string, mistakes: readonly Mistake[]): string[] {
  if (mistakes.length === 0) return []
  const lines = mistakes
    .slice(0, MISTAKES_SHOWN)
    .map(({ trace_id, detector, note }) => `  ${trace_id}  ${detector}  ${safe(excerpt(note ?? '', 120))}`.trimEnd())
  const more = mistakes.length - lines.length
  return [
    '',
    colors.bold(title),
    ...lines,
    ...(more > 0 ? [`  and ${formatCount(more)} more: --format jsonl lists all`] : []),
  ]
}
