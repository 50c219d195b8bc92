import type { Comparison, Direction, PromptChange } from '../../offline/compare/index.ts'
import * as text from '../../offline/compare/wording.ts'
import { excerpt, plural } from '../../support/text.ts'
import { safe } from '../terminal.ts'

/** GitHub refuses a comment of more than 65,536 characters. */
const PROMPTS_LENGTH = 30_000
const MESSAGE_LENGTH = 400

/** More backticks than any run of them in the text. */
function fenceFor(content: string, least: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)
  return '`'.repeat(Math.max(least, longest + 1))
}

/** In a code span, no link, image, mention or markup has any effect. */
function code(content: string): string {
  const line = safe(content) || ' '
  const fence = fenceFor(line, 1)
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence
}

/** A bar ends a cell even inside a code span, and renderers disagree on one that follows a backslash. */
function row(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replace(/\\?\|/g, (bar) => (bar === '|' ? '\\|' : '\\ \\|'))).join(' | ')} |`
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  return [row(header), row(header.map(() => '---')), ...rows.map(row), '']
}

const marked = (change: { change: Direction }): string =>
  change.change === 'rose' ? '**rose**' : text.changeText(change)

function promptBlock({ agent, added, removed, omitted }: PromptChange): string[] {
  const lines = [...removed.map((line) => `- ${safe(line)}`), ...added.map((line) => `+ ${safe(line)}`)]
  const fence = fenceFor(lines.join('\n'), 3)
  const rest = omitted > 0 ? [`And ${plural(omitted, 'more line')}.`, ''] : []
  return [`${text.promptTitle(agent, code)}:`, '', `${fence}diff`, ...lines, fence, '', ...rest]
}

function promptBlocks(prompts: readonly PromptChange[]): string[] {
  let length = 0
  return prompts.flatMap((prompt) => {
    const block = promptBlock(prompt)
    length += block.join('\n').length
    return length <= PROMPTS_LENGTH ? block : [`${text.promptTitle(prompt.agent, code)} changed too much to show.`, '']
  })
}

/** For a comment on a pull request. */
export function renderMarkdown(comparison: Comparison): string[] {
  const { measures, differences, unjudged } = comparison
  const [rates, rest] = text.shownRates(comparison)
  const rateRows = rates.map((rate) => [
    text.nameOf(rate, code),
    text.rateText(rate.base),
    text.rateText(rate.head),
    marked(rate),
    (rate.head.runs > 0 ? rate.head : rate.base).examples.map((id) => code(id.slice(0, 12))).join(' '),
  ])
  const messages = rates.flatMap((rate) =>
    rate.message ? `- ${text.nameOf(rate, code)}: ${code(excerpt(rate.message, MESSAGE_LENGTH))}` : [],
  )
  const paragraph = (lines: readonly string[]): string[] => (lines.length > 0 ? [...lines, ''] : [])
  return [
    `### spanwatch: ${text.verdictOf(comparison)}`,
    '',
    `${text.setsOf(comparison, code)} ${text.INTERVALS}`,
    '',
    ...paragraph(unjudged.map((why) => `- ${code(why)}`)),
    ...(rates.length > 0 ? table(['Runs with', 'Base', 'Head', 'Change', 'Example traces'], rateRows) : []),
    ...paragraph(rest),
    ...paragraph(messages),
    ...table(
      ['For each run', 'Base', 'Head', 'Change'],
      measures.map((measure) => [...text.measureCells(measure), marked(measure)]),
    ),
    '#### What differed',
    '',
    ...paragraph(text.differenceLines(comparison, code).map((line) => `- ${line}`)),
    ...promptBlocks(differences.prompts),
  ].slice(0, -1)
}
