import type { Severity } from '../../detectors/incident.ts'
import { type Finding, severityRank } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import type { RunResult } from '../analyze/index.ts'
import type { Labels, TraceLabels } from './labels.ts'

/** In place of a detector's name: a trace counts as flagged if any detector flags it. */
const ANY = 'any'

/** Null where there was nothing to divide by. */
export interface Score {
  readonly type: 'score'
  readonly detector: string
  readonly slice: string | null
  readonly true_positives: number
  readonly false_positives: number
  readonly false_negatives: number
  readonly true_negatives: number
  readonly precision: number | null
  readonly recall: number | null
  readonly f1: number | null
  readonly false_alarm_rate: number | null
}

export interface Mistake {
  readonly type: 'miss' | 'false_alarm'
  readonly trace_id: string
  readonly detector: string
  /** The finding's message, or for a miss what the detector made of the trace. */
  readonly note: string | null
}

export interface Evaluation {
  readonly scores: readonly Score[]
  readonly mistakes: readonly Mistake[]
  /** Labelled traces that the input does not hold. */
  readonly absent: readonly string[]
  readonly unlabelled: number
}

interface Outcome {
  readonly detector: string
  readonly slice: string | null
  readonly isFaulty: boolean
  readonly isFlagged: boolean
}

interface Checked {
  readonly trace: TraceSummary
  readonly labels: TraceLabels
  readonly findings: readonly Finding[]
}

/** Scores each detector that ran, trace by trace. A finding of `minSeverity` or worse flags its trace. */
export async function evaluate(
  results: AsyncIterable<RunResult>,
  labels: Labels,
  minSeverity: Severity,
): Promise<Evaluation> {
  const traces = new Map<string, TraceSummary>()
  const findings = new Map<string, Finding[]>()
  let unlabelled = 0
  for await (const result of results) {
    for (const trace of result.traces) {
      if (labels.has(trace.trace_id)) traces.set(trace.trace_id, trace)
      else unlabelled++
    }
    for (const finding of result.findings.filter(({ trace_id }) => labels.has(trace_id)))
      findings.set(finding.trace_id, [...(findings.get(finding.trace_id) ?? []), finding])
  }

  const outcomes: Outcome[] = []
  const mistakes: Mistake[] = []
  for (const [traceId, own] of labels) {
    const trace = traces.get(traceId)
    if (!trace) continue
    const judged = judge({ trace, labels: own, findings: findings.get(traceId) ?? [] }, minSeverity)
    outcomes.push(...judged.outcomes)
    mistakes.push(...judged.mistakes)
  }
  return {
    scores: scoresOf(outcomes),
    mistakes,
    absent: [...labels.keys()].filter((id) => !traces.has(id)),
    unlabelled,
  }
}

function judge(
  { trace, labels, findings }: Checked,
  minSeverity: Severity,
): { outcomes: Outcome[]; mistakes: Mistake[] } {
  const outcomes: Outcome[] = []
  const mistakes: Mistake[] = []
  const { trace_id } = trace
  for (const [detector, status] of Object.entries(trace.checks)) {
    const isFaulty = labels.byDetector.get(detector) ?? labels.general
    if (status === 'disabled' || isFaulty === undefined) continue
    const own = findings.filter((finding) => finding.detector === detector)
    const alarm = own.find(({ severity }) => severityRank(severity) >= severityRank(minSeverity))
    outcomes.push({ detector, slice: null, isFaulty, isFlagged: alarm !== undefined })
    if (alarm && !isFaulty) mistakes.push({ type: 'false_alarm', trace_id, detector, note: alarm.message })
    if (!alarm && labels.byDetector.get(detector)) {
      const note = own[0] ? `Only ${own[0].severity}: ${own[0].message}` : trace.check_notes[detector]
      mistakes.push({ type: 'miss', trace_id, detector, note: note ?? null })
    }
  }
  if (outcomes.length === 0) return { outcomes, mistakes }
  const isFaulty = outcomes.some((outcome) => outcome.isFaulty)
  const isFlagged = outcomes.some((outcome) => outcome.isFlagged && outcome.isFaulty === isFaulty)
  if (labels.general && isFaulty && !isFlagged) mistakes.push({ type: 'miss', trace_id, detector: ANY, note: null })
  for (const slice of new Set([null, labels.slice ?? null]))
    outcomes.push({ detector: ANY, slice, isFaulty, isFlagged })
  return { outcomes, mistakes }
}

function scoresOf(outcomes: readonly Outcome[]): Score[] {
  const groups = new Map<string, { detector: string; slice: string | null; members: Outcome[] }>()
  for (const outcome of outcomes) {
    const { detector, slice } = outcome
    const key = JSON.stringify([detector, slice])
    const group = groups.get(key) ?? { detector, slice, members: [] }
    groups.set(key, group)
    group.members.push(outcome)
  }
  const ratio = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole)
  return [...groups.values()]
    .sort(
      (a, b) => Number(a.detector === ANY) - Number(b.detector === ANY) || (a.slice ?? '').localeCompare(b.slice ?? ''),
    )
    .map(({ detector, slice, members }) => {
      const count = (isFaulty: boolean, isFlagged: boolean): number =>
        members.filter((member) => member.isFaulty === isFaulty && member.isFlagged === isFlagged).length
      const [hits, alarms, misses, quiet] = [
        count(true, true),
        count(false, true),
        count(true, false),
        count(false, false),
      ]
      return {
        type: 'score',
        detector,
        slice,
        true_positives: hits,
        false_positives: alarms,
        false_negatives: misses,
        true_negatives: quiet,
        precision: ratio(hits, hits + alarms),
        recall: ratio(hits, hits + misses),
        f1: ratio(2 * hits, 2 * hits + alarms + misses),
        false_alarm_rate: ratio(alarms, alarms + quiet),
      }
    })
}
