import type { DetectorPlan } from '../../detectors/plan.ts'
import type { Operation } from '../../dialects/operation.ts'
import type { Finding } from '../../findings/finding.ts'
import { findingOf } from '../../findings/from-incident.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import type { RunHistory } from '../../history/run-history.ts'
import { NS_PER_MS, toNs } from '../../support/time.ts'
import { IncidentLog } from '../incident-log.ts'
import type { PlannedServiceCheck } from './checks.ts'
import { serviceChecksOn } from './checks.ts'

/** A trace's last value of a metric that is followed from run to run. */
export interface MetricValue {
  readonly service: string
  readonly metric: string
  readonly trace_id: string
  readonly span_id: string
  readonly conversation_id: string | null
  readonly agent: string | null
  /** Of the span that gave it, in milliseconds since 1970. */
  readonly start_ms: number
  readonly end_ms: number
  readonly value: number
}

export function seriesKeyOf({ service, metric }: Pick<MetricValue, 'service' | 'metric'>): string {
  return JSON.stringify([service, metric])
}

export function checksFollowing(metric: string, service: string, plan: DetectorPlan): PlannedServiceCheck<'series'>[] {
  return serviceChecksOn('series', plan.for(service, undefined)).filter(({ check, options }) => {
    try {
      return check.follows(metric, options)
    } catch {
      // It throws again when the series is checked, where the error is reported and costs no other check.
      return true
    }
  })
}

/** Each ended trace's last value of each metric that its service follows from run to run. */
export function lastValuesOf(history: RunHistory, traces: readonly TraceSummary[], plan: DetectorPlan): MetricValue[] {
  const ended = new Map(traces.filter((trace) => trace.ended).map((trace) => [trace.trace_id, trace]))
  const last = new Map<string, MetricValue>()
  for (const { signals, service, traceId, spanId, startNs, endNs } of ended.size > 0 ? history.withMetrics : []) {
    const trace = ended.get(traceId)
    if (!trace) continue
    for (const [metric, value] of signals?.metrics ?? []) {
      if (!Number.isFinite(value) || checksFollowing(metric, service, plan).length === 0) continue
      last.set(traceId + seriesKeyOf({ service, metric }), {
        service,
        metric,
        trace_id: traceId,
        span_id: spanId,
        conversation_id: trace.conversation_id,
        agent: trace.agent,
        start_ms: Number(startNs / NS_PER_MS),
        end_ms: Number(endNs / NS_PER_MS),
        value,
      })
    }
  }
  return [...last.values()]
}

/** What one check finds in one service's values of one metric, given in any order. */
export function findingsOnSeries(
  { detector, check, options }: PlannedServiceCheck<'series'>,
  metric: string,
  values: readonly MetricValue[],
): Finding[] {
  const runs = values
    .toSorted((a, b) => a.end_ms - b.end_ms || (a.trace_id < b.trace_id ? -1 : 1))
    .map((value) => ({ operation: operationOf(value), value: value.value }))
  if (!check.follows(metric, options)) return []
  const log = new IncidentLog(detector)
  check.check(metric, runs, {
    options,
    report: (incident) => log.report({ ...incident, evidence: { ...incident.evidence, metric, over: 'service' } }),
    retract: (incident) => log.retract(incident),
  })
  const byTrace = new Map(values.map((value) => [value.trace_id, value]))
  return [...log.incidents.values()].map((incident) => {
    const where = byTrace.get(incident.firstAt.traceId)
    return findingOf(detector, incident, {
      conversationId: where?.conversation_id ?? undefined,
      agent: where?.agent ?? undefined,
    })
  })
}

function operationOf(value: MetricValue): Operation {
  return {
    kind: 'other',
    traceId: value.trace_id,
    spanId: value.span_id,
    parentSpanId: '',
    name: value.metric,
    service: value.service,
    startNs: toNs(value.start_ms),
    endNs: toNs(value.end_ms),
  }
}
