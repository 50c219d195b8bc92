import type { Setup } from '../../config/setup.ts'
import { SEVERITIES, type Severity } from '../../detectors/incident.ts'
import { type Finding, isAtLeast, severityRank } from '../../findings/finding.ts'
import { isRun, type TraceSummary } from '../../findings/trace-summary.ts'
import type { Batch } from '../../otlp/types.ts'
import { EXAMPLES, type Group, type Hits, type RunTotals, type Side } from '../../store/comparisons.ts'
import type { Moments } from '../../support/statistics.ts'
import { analyze, type RunResult } from '../analyze/index.ts'
import { BlindSpots } from '../blind-spots.ts'
import type { Comparison } from './comparison.ts'
import { EmptySetError, groupKey, judge, type RunSet } from './judge.ts'
import { Profiler, textsIn } from './profile.ts'

export interface FileComparison
  extends Readonly<Record<Side, { readonly name: string; readonly batches: AsyncIterable<Batch> | Iterable<Batch> }>> {
  readonly severity: Severity
  /** Whether a finding was muted, or marked wrong. */
  isDismissed(finding: Finding): boolean
  onProgress?(side: Side, runs: number): void
}

const NO_VALUES: Moments = { count: 0, sum: 0, squares: 0 }

/** Checks two sets of runs, one after the other, and compares them. Rejects with `UserError` where a set has no run. */
export async function compareFiles(request: FileComparison, setup: Setup): Promise<Comparison> {
  const tallies = { base: new Tally(request, setup), head: new Tally(request, setup) }
  async function setOf(side: Side): Promise<RunSet> {
    const { name, batches } = request[side]
    const tally = tallies[side]
    for await (const result of analyze(batches, setup)) {
      tally.add(result)
      request.onProgress?.(side, tally.totals.runs)
    }
    if (tally.totals.runs === 0) throw new EmptySetError(`There is no agent's run in ${name}.`)
    return tally.toSet(name)
  }
  const sets = { base: await setOf('base'), head: await setOf('head') }
  return judge(sets, request.severity, async (ids) => new Map(ids.map((id) => [id, tallies.head.messageOf(id)])))
}

interface Counted extends Group, Omit<Hits, 'examples'> {
  readonly examples: readonly Pick<Finding, 'trace_id' | 'id' | 'message'>[]
}

/** What `Comparisons` sums in SQL, run by run. */
class Tally {
  totals: RunTotals = { runs: 0, tool_errors: NO_VALUES, steps: NO_VALUES, cost_usd: NO_VALUES }
  private readonly groups = new Map<string, Counted>()
  /** The groups that a run has been counted in, by its traces: findings that span runs come at the end. */
  private readonly counted = new Map<string, Set<string>>()
  private readonly blindSpots = new BlindSpots()
  private readonly profiler = new Profiler()
  private readonly texts = new Map<string, string>()

  constructor(
    private readonly request: FileComparison,
    private readonly setup: Setup,
  ) {}

  add(result: RunResult): void {
    const { severity, isDismissed } = this.request
    const traces = result.traces.filter(isRun)
    const findings = result.findings.filter((finding) => isAtLeast(finding.severity, severity) && !isDismissed(finding))
    if (traces.length > 0) this.addRun(traces, result)
    if (findings.length > 0 || traces.length > 1) {
      const groups = new Set<string>()
      for (const { trace_id } of traces) this.counted.set(trace_id, groups)
    }
    for (const finding of findings.toSorted(byId)) this.addFinding(finding)
  }

  messageOf(findingId: string): string {
    const examples = [...this.groups.values()].flatMap((group) => group.examples)
    return examples.find(({ id }) => id === findingId)?.message ?? ''
  }

  toSet(name: string): RunSet {
    const groups = [...this.groups.values()].map((group) => ({
      ...group,
      examples: group.examples.map(({ trace_id, id }) => [trace_id, id] as const),
    }))
    const profile = this.profiler.finish(this.texts, this.setup.services.caches)
    return { name, totals: this.totals, groups, profile, blindSpots: this.blindSpots }
  }

  private addRun(traces: readonly TraceSummary[], { calls, history }: RunResult): void {
    const sumOf = (count: (trace: TraceSummary) => number): number => traces.reduce((sum, one) => sum + count(one), 0)
    const isPriced = traces.every(({ cost_usd, llm_calls }) => cost_usd !== null || llm_calls === 0)
    const { runs, tool_errors, steps, cost_usd } = this.totals
    this.totals = {
      runs: runs + 1,
      tool_errors: withValue(
        tool_errors,
        sumOf((trace) => trace.tool_errors),
      ),
      steps: withValue(
        steps,
        sumOf((trace) => trace.steps),
      ),
      cost_usd: isPriced
        ? withValue(
            cost_usd,
            sumOf((trace) => trace.cost_usd ?? 0),
          )
        : cost_usd,
    }
    for (const trace of traces) this.blindSpots.add(trace)
    if (this.profiler.isFull) return
    const uses = calls.map((call) => ({ ...call, called: call.tools.map(({ tool }) => tool) }))
    for (const { trace_id } of traces)
      if (!this.profiler.isFull) this.profiler.addTrace(uses.filter((use) => use.trace_id === trace_id))
    for (const [key, text] of textsIn(history.spans, this.setup.services.caches))
      if (this.profiler.wants.has(key)) this.texts.set(key, text)
  }

  private addFinding(finding: Finding): void {
    const { trace_id, id, message } = finding
    const counted = this.counted.get(trace_id) ?? new Set()
    this.counted.set(trace_id, counted)
    for (const group of groupsOf(finding, this.request.severity)) {
      const key = groupKey(group)
      const { hits = 0, severity = finding.severity, examples = [] } = this.groups.get(key) ?? {}
      const isNew = !counted.has(key)
      counted.add(key)
      this.groups.set(key, {
        ...group,
        hits: hits + Number(isNew),
        severity: severityRank(finding.severity) > severityRank(severity) ? finding.severity : severity,
        examples: isNew ? [...examples, { trace_id, id, message }].sort(byId).slice(0, EXAMPLES) : examples,
      })
    }
  }
}

function groupsOf({ detector, kind, subject, severity }: Finding, floor: Severity): Group[] {
  const levels = SEVERITIES.filter((level) => isAtLeast(level, floor) && isAtLeast(severity, level))
  const name = `${detector}/${kind}`
  return [
    ...levels.map((level): Group => ({ scope: 'severity', name: level, subject: '' })),
    { scope: 'kind', name, subject: '' },
    { scope: 'pattern', name, subject: subject ?? '' },
  ]
}

function byId(a: Pick<Finding, 'trace_id' | 'id'>, b: Pick<Finding, 'trace_id' | 'id'>): number {
  return a.trace_id + a.id < b.trace_id + b.id ? -1 : 1
}

function withValue({ count, sum, squares }: Moments, value: number): Moments {
  return { count: count + 1, sum: sum + value, squares: squares + value ** 2 }
}
