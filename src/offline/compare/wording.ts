// The wording that a comparison has in the terminal, in Markdown and on the page.

import { excerpt, formatCount, formatShare, formatUsd, plural } from '../../support/text.ts'
import type { Comparison, Estimate, MeasureChange, Rate, RateChange } from './index.ts'

/** Marks text that came from spans or from the user. */
export type Quote = (text: string) => string

const MEASURE_NAMES = { tool_errors: 'tool errors', steps: 'steps', cost_usd: 'cost' }
const RATES_SHOWN = 25
const SUBJECT_LENGTH = 60

export function verdictOf({ has_risen, has_enough_runs, severity, unjudged }: Comparison): string {
  const findings = severity === 'critical' ? 'Critical findings' : `Findings at ${severity} or worse`
  if (has_risen) return `${findings} rose by more than chance explains.`
  if (unjudged.length > 0) return 'These runs could not be judged.'
  return has_enough_runs ? `${findings} rose no more than chance explains.` : 'These runs are too few to show a rise.'
}

export function setsOf({ base, head }: Comparison, quote: Quote): string {
  return `Base ${quote(base.name)}: ${plural(base.runs, 'run')}. Head ${quote(head.name)}: ${plural(head.runs, 'run')}.`
}

/** Those to show, and a line about the rest. */
export function shownRates({ rates }: Comparison): [RateChange[], string[]] {
  const rest = rates.length - RATES_SHOWN
  return [rates.slice(0, RATES_SHOWN), rest > 0 ? [`And ${formatCount(rest)} more: see --format jsonl.`] : []]
}

export function nameOf({ scope, detector, kind, subject, severity }: RateChange, quote: Quote): string {
  if (scope === 'severity') return severity === 'critical' ? 'any critical finding' : `any ${severity} or worse`
  const about =
    scope === 'kind' ? ', all subjects' : subject === null ? '' : ` ${quote(excerpt(subject, SUBJECT_LENGTH))}`
  return quote(`${detector}/${kind}`) + about
}

export function rateText({ runs, value, low, high }: Rate): string {
  return `${formatCount(runs)}, ${formatShare(value)}% (${formatShare(low ?? 0)}–${formatShare(high ?? 1)})`
}

export function changeText({ change }: Pick<RateChange, 'change'>): string {
  return change === 'unchanged' ? '' : change
}

export function measureCells(change: MeasureChange): [name: string, base: string, head: string] {
  const format = change.measure === 'cost_usd' ? formatUsd : (value: number) => String(Number(value.toFixed(2)))
  const text = (mean: Estimate | null): string => {
    if (!mean) return 'unknown'
    const [low, high] = [mean.low, mean.high].map((bound) => (bound === null ? undefined : format(bound)))
    return format(mean.value) + (low === high ? '' : ` (${low}–${high})`)
  }
  return [MEASURE_NAMES[change.measure], text(change.base), text(change.head)]
}

/** All that differed but the prompts' lines, a line for each. */
export function differenceLines({ differences }: Comparison, quote: Quote): string[] {
  const { models, agents, tools, prompts, has_prompts } = differences
  const list = (label: string, names: readonly string[]) =>
    names.length > 0 ? [`${label}: ${names.map(quote).join(', ')}`] : []
  const lines = [
    ...models.map(
      ({ model, base, head }) => `Model ${quote(model)}: ${formatShare(base)}% → ${formatShare(head)}% of traces`,
    ),
    ...list('New agents', agents.added),
    ...list('Agents gone', agents.removed),
    ...list('New tools', tools.added),
    ...list('Tools gone', tools.removed),
    ...list('Tools defined anew', tools.changed),
  ]
  if (lines.length + prompts.length === 0)
    lines.push(`Nothing in the models, ${has_prompts ? 'prompts, ' : ''}agents or tools.`)
  return has_prompts ? lines : [...lines, 'No system prompts were captured to compare.']
}

export function promptTitle(agent: string | null, quote: Quote): string {
  return agent === null ? 'The system prompt' : `The system prompt of ${quote(excerpt(agent, SUBJECT_LENGTH))}`
}

export const INTERVALS = 'In brackets are 95% intervals.'
