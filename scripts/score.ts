// Scores the built program on a labelled corpus, and records the counts from which `npm run generate` writes the docs'
// tables: npm run score -- CORPUS_DIR [SET...] [--keep DIR]
// The folder holds sets.json, and for each set SET.jsonl.gz (OTLP/JSON lines) and SET.labels.jsonl.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { packagePath } from '../src/support/paths.ts'
import { type Result, readResults, resultsOf, writeResults } from '../training/results.ts'

interface SetRules {
  readonly detectors?: readonly string[]
  readonly ignored?: readonly string[]
  readonly severities?: readonly string[]
}

interface Label {
  readonly trace_id: string
  readonly slice: string
  readonly label: boolean
  /** The detectors that can find its fault. */
  readonly by?: readonly string[]
}

interface Line {
  readonly type: string
  readonly trace_id: string
  readonly detector: string
  readonly severity: string
}

const SHIPPED = 'shipped'

const linesOf = <T>(text: string): T[] =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

function analyze(file: string, { detectors }: SetRules): string {
  const only = detectors ? ['--detectors', detectors.join(',')] : []
  const args = [packagePath('dist/cli/main.js'), 'analyze', file, '--format', 'jsonl', ...only]
  return execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY })
}

function score(set: string, rules: SetRules, labels: readonly Label[], lines: readonly Line[]): Result[] {
  const { ignored = [], severities = ['warning', 'critical'] } = rules
  const alarms = new Map(
    lines.filter(({ type }) => type === 'trace').map(({ trace_id }): [string, string[]] => [trace_id, []]),
  )
  for (const { type, trace_id, detector, severity } of lines)
    if (type === 'finding' && severities.includes(severity) && !ignored.includes(detector))
      alarms.get(trace_id)?.push(detector)
  const outcomes = labels.map(({ trace_id, slice, label, by }) => {
    const detectors = alarms.get(trace_id)
    if (!detectors) throw new Error(`${set}.jsonl.gz lacks the labelled trace ${trace_id}`)
    return { slice, label, isFlagged: detectors.some((detector) => by?.includes(detector) ?? true) }
  })
  return resultsOf(set, 'nothing', outcomes)
}

const { values, positionals } = parseArgs({ options: { keep: { type: 'string' } }, allowPositionals: true })
const [folder, ...chosen] = positionals
if (!folder || !existsSync(join(folder, 'sets.json'))) {
  console.error('Give the folder that holds sets.json: npm run score -- CORPUS_DIR [SET...] [--keep DIR]')
  process.exit(2)
}
const sets: Record<string, SetRules> = JSON.parse(readFileSync(join(folder, 'sets.json'), 'utf8'))
for (const set of chosen.length > 0 ? chosen : Object.keys(sets)) {
  const rules = sets[set]
  if (!rules) throw new Error(`sets.json has no set "${set}"`)
  const output = analyze(join(folder, `${set}.jsonl.gz`), rules)
  if (values.keep) writeFileSync(join(values.keep, `${set}.jsonl`), output)
  const labels = linesOf<Label>(readFileSync(join(folder, `${set}.labels.jsonl`), 'utf8'))
  const others = readResults(SHIPPED).filter((result) => result.set !== set)
  writeResults(SHIPPED, [...others, ...score(set, rules, labels, linesOf(output))])
}
execFileSync('npm', ['run', '-s', 'generate'], { stdio: 'inherit' })
