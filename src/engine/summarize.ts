import type { Detector } from '../detectors/detector.ts'
import type { DetectorPlan } from '../detectors/plan.ts'
import { worstSeverity } from '../findings/finding.ts'
import { CATCHING_UP, type CheckStatus, NOTHING_TO_CHECK, type TraceSummary } from '../findings/trace-summary.ts'
import type { TraceHistory } from '../history/trace-history.ts'
import { toIsoTime } from '../support/time.ts'
import { type Coverage, graver } from './check-runner.ts'
import type { Timeline } from './timeline.ts'
import type { TraceState } from './trace-state.ts'

export interface CheckReport {
  readonly checks: Record<string, CheckStatus>
  readonly check_notes: Record<string, string>
}

interface Progress extends Coverage {
  pending: boolean
}

/** Whether each detector ran on a trace, and why not. `timelines` are those that hold any of its spans. */
export function reportChecks(trace: TraceHistory, timelines: readonly Timeline[], plan: DetectorPlan): CheckReport {
  const { detectors } = plan
  const progress = detectors.map((): Progress | undefined => undefined)
  const progressOf = (detector: Detector): Progress => {
    const index = detectors.indexOf(detector)
    progress[index] ??= { checked: false, skipped: undefined, pending: false }
    return progress[index]
  }
  for (const { detector } of plan.for((trace.root ?? trace.first)?.service ?? '', trace.agent)) progressOf(detector)
  for (const timeline of timelines) {
    for (const runner of timeline.runners) {
      const sum = progressOf(runner.detector)
      const coverage = runner.coverageOf(trace.traceId)
      sum.checked ||= coverage?.checked ?? false
      sum.reported ||= coverage?.reported
      sum.skipped = graver(sum.skipped, coverage?.skipped)
    }
    if (timeline.modelsAreBehindOn(trace.traceId))
      for (const runner of timeline.model?.runners ?? []) progressOf(runner.detector).pending = true
  }
  const report: CheckReport = { checks: {}, check_notes: {} }
  for (const [index, detector] of detectors.entries()) {
    const [status, note] = statusOf(detector, progress[index])
    report.checks[detector.name] = status
    if (note) report.check_notes[detector.name] = note
  }
  return report
}

function statusOf(detector: Detector, progress: Progress | undefined): [CheckStatus, string?] {
  if (!progress) return ['disabled', 'It is turned off.']
  const { checked, reported, skipped, pending } = progress
  if (skipped?.status === 'error') return ['error', skipped.reason]
  const isBlind = skipped?.status === 'unread' ? !reported : skipped?.status === 'no_data' && !checked
  // What the text checks could not read is known at once.
  if (pending) return ['pending', isBlind ? skipped?.reason : CATCHING_UP]
  if (skipped?.status === 'unread') return [isBlind ? 'no_data' : 'partial', skipped.reason]
  if (skipped) return [checked ? 'partial' : skipped.status, skipped.reason]
  return checked ? ['checked'] : ['no_data', `${NOTHING_TO_CHECK} ${detector.needs}.`]
}

export function summarize(trace: TraceState, checks: CheckReport): TraceSummary | undefined {
  const { history, outline, calls } = trace
  const { totals, root, first } = history
  if (!first) return undefined
  const active = [...trace.findings.values()].filter(({ status }) => status === 'active')
  return {
    trace_id: trace.traceId,
    conversation_id: history.conversationId ?? null,
    service: (root ?? first).service,
    name: root?.name ?? null,
    agent: history.agent ?? null,
    start_time: toIsoTime(first.startNs),
    end_time: toIsoTime(history.endNs),
    ended: root !== undefined,
    ending: outline.ending,
    first_message: outline.firstMessage,
    dimensions: outline.dimensions,
    spans: history.size,
    logs: trace.logCount,
    llm_calls: totals.llmCalls,
    tool_calls: calls.counts.toolCalls,
    steps: calls.counts.steps,
    tool_errors: calls.counts.toolErrors,
    errors: totals.errors,
    input_tokens: totals.inputTokens,
    output_tokens: totals.outputTokens,
    cost_usd: totals.costUsd,
    dialects: [...history.dialects].sort(),
    findings: active.length,
    severity: worstSeverity(active) ?? null,
    ...checks,
  }
}
