import type { Comparison, Direction } from '../../offline/compare/index.ts'
import * as text from '../../offline/compare/wording.ts'
import { plural } from '../../support/text.ts'
import { colors, jsonLine, safe } from '../terminal.ts'
import { alignColumns } from './columns.ts'
import { renderMarkdown } from './comparison-markdown.ts'

function paint(change: Direction, line: string): string {
  return { rose: colors.red, fell: colors.green, unchanged: String }[change](line.trimEnd())
}

function renderPretty(comparison: Comparison): string[] {
  const { measures, differences, unjudged } = comparison
  const [rates, rest] = text.shownRates(comparison)
  const [rateHeader = '', ...lines] = alignColumns([
    ['runs with', 'base', 'head', ''],
    ...rates.map((rate) => [
      text.nameOf(rate, safe),
      text.rateText(rate.base),
      text.rateText(rate.head),
      text.changeText(rate),
    ]),
  ])
  const [meanHeader = '', ...means] = alignColumns([
    ['for each run', 'base', 'head', ''],
    ...measures.map((measure) => [...text.measureCells(measure), text.changeText(measure)]),
  ])
  const rateLines = rates.flatMap(({ scope, change, message, base, head }, index) => {
    const examples = (head.runs > 0 ? head : base).examples.map((id) => id.slice(0, 12)).join(' ')
    const notes = [
      ...(message ? [safe(message)] : []),
      `for example, in ${head.runs > 0 ? 'head' : 'base'}: ${examples}`,
    ]
    return [
      paint(change, lines[index] ?? ''),
      ...(scope === 'pattern' ? notes.map((note) => colors.dim(`  ${note}`)) : []),
    ]
  })
  return [
    text.setsOf(comparison, safe),
    '',
    ...(rates.length > 0 ? [colors.bold(rateHeader.trimEnd()), ...rateLines, ...rest, ''] : []),
    colors.bold(meanHeader.trimEnd()),
    ...measures.map(({ change }, index) => paint(change, means[index] ?? '')),
    colors.dim(text.INTERVALS),
    '',
    colors.bold('What differed'),
    ...text.differenceLines(comparison, safe),
    ...differences.prompts.flatMap(({ agent, added, removed, omitted }) => [
      `${text.promptTitle(agent, safe)}:`,
      ...removed.map((line) => colors.red(`  - ${safe(line)}`)),
      ...added.map((line) => colors.green(`  + ${safe(line)}`)),
      ...(omitted > 0 ? [`  and ${plural(omitted, 'more line')}`] : []),
    ]),
    '',
    ...unjudged.map(safe),
    colors.bold(text.verdictOf(comparison)),
  ]
}

function renderJsonLines({ rates, measures, differences, ...whole }: Comparison): string[] {
  return [
    ...rates.map((rate) => ({ type: 'rate', ...rate })),
    ...measures.map((measure) => ({ type: 'measure', ...measure })),
    { type: 'differences', ...differences },
    { type: 'comparison', ...whole },
  ].map(jsonLine)
}

export const COMPARISON_RENDERERS = { pretty: renderPretty, jsonl: renderJsonLines, markdown: renderMarkdown }
