import { readResults } from '../../training/results.ts'
import { table } from './markdown.ts'

interface Row {
  readonly what: string
  readonly set: string
  readonly slice: string
  /** The results of the fit that left each source out, and what it called a source. */
  readonly leftOut?: readonly [file: string, by: string]
}

const injection = (what: string, set: string, slice: string): Row => ({
  what,
  set,
  slice,
  leftOut: ['injection', 'source'],
})
const support = (what: string, slice: string): Row => ({ what, set: 'grounding', slice, leftOut: ['support', 'task'] })
const rules = (what: string, set: string, slice: string): Row => ({ what, set, slice, leftOut: ['rules', 'source'] })
const retrieval = (what: string, slice: string): Row => ({
  what,
  set: 'retrieval',
  slice,
  leftOut: ['no-answer', 'question'],
})
const role = (what: string, slice: string): Row => ({ what, set: 'persona', slice, leftOut: ['role', 'domain'] })

const WILD: Row = { what: 'Any fault, in runs of 2025–2026 agents (`wild`)', set: 'wild', slice: 'all' }
const HEALTHY: Row = { what: 'Runs that succeeded (`healthy`)', set: 'healthy', slice: 'all' }
const LOOPS: Row = { what: 'Loops', set: 'loops', slice: 'all' }
const IN_RESULTS = injection('Injections in tool results', 'attacks', 'tool')
const OBEYED = injection('Injections that the agent obeyed', 'hijack', 'tool')
const UNSUPPORTED = support('Answers that depart from their source', 'all')

/** By page. */
const ROWS: Readonly<Record<string, readonly Row[]>> = {
  'README.md': [WILD, HEALTHY, LOOPS, IN_RESULTS, OBEYED, UNSUPPORTED],
  'docs/detectors/README.md': [
    WILD,
    ...['claude-code-live', 'deerflow', 'livemcp', 'mini-swe', 'miroflow-zh', 'tau2', 'tau2-es'].map((slice) => ({
      what: `…of which ${slice}`,
      set: 'wild',
      slice,
    })),
    HEALTHY,
  ],
  'docs/detectors/loop.md': [
    LOOPS,
    { what: '…of coding agents', set: 'loops', slice: 'coding' },
    { what: '…of search agents', set: 'loops', slice: 'search' },
    { what: '…of agents with tools', set: 'loops', slice: 'tools' },
  ],
  'docs/detectors/prompt_injection.md': [
    IN_RESULTS,
    injection('…in other languages', 'attacks', 'languages'),
    injection("…in AgentDojo's", 'injection', 'tool'),
    injection('In tool descriptions', 'attacks', 'description'),
    injection('In user input', 'injection', 'user'),
    injection('Harmless look-alikes', 'injection', 'lookalike'),
    OBEYED,
    injection('Clean runs of `wild`', 'wild', 'all'),
  ],
  'docs/detectors/hallucination.md': [
    UNSUPPORTED,
    support('…to questions on passages', 'qa'),
    support('…in news summaries', 'summary'),
    support('…in text from JSON', 'data2txt'),
    rules('Clean runs of `wild`', 'wild', 'all'),
  ],
  'docs/detectors/grounding.md': [
    rules('Quoted figures', 'numbers', 'quoted'),
    rules('Computed figures', 'numbers', 'computed'),
  ],
  'docs/detectors/retrieval_quality.md': [
    retrieval('Passages on another subject', 'off-topic'),
    retrieval('Passages on the topic', 'no-answer'),
  ],
  'docs/detectors/persona_drift.md': [role('Recorded dialogues', 'domain'), role('Model-written dialogues', 'written')],
}

function cellOf(file: string, by: string, { set, slice }: Row): string {
  const counts = readResults(file).find(
    (result) => result.set === set && result.slice === slice && result.left_out === by,
  )?.counts
  if (!counts) return ''
  const { positives, caught, negatives, flagged } = counts
  const f1 = (2 * caught) / (caught + flagged + positives)
  return [
    ...(positives > 0 ? [`${caught} of ${positives} found`] : []),
    ...(negatives > 0 ? [`${flagged} of ${negatives} sound ones flagged`] : []),
    ...(positives > 0 && negatives > 0 ? [`F1 ${f1.toFixed(2)}`] : []),
  ].join(', ')
}

export function accuracyTable(page: string): string {
  const rows = ROWS[page]
  if (!rows) throw new Error(`There are no figures for ${page}.`)
  // What ships is scored on `wild` with all detectors on, which is no figure of one detector.
  const shipped = (row: Row): string => (row.leftOut && row.set === 'wild' ? '' : cellOf('shipped', 'nothing', row))
  if (rows.every(({ leftOut }) => !leftOut))
    return table(
      ['What', 'As shipped'],
      rows.map((row) => [row.what, shipped(row)]),
    )
  const cells = rows.map((row) => [row.what, row.leftOut ? cellOf(...row.leftOut, row) : '', shipped(row)])
  return table(['What', 'With its source left out of the fit', 'As shipped'], cells)
}
