import { checkAcrossRuns } from '../detectors/convergence/across-runs.ts'
import { convergence } from '../detectors/convergence/index.ts'
import { settingsOf } from '../detectors/convergence/options.ts'
import { type DetectorPlan, optionsFor } from '../detectors/plan.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Finding } from '../findings/finding.ts'
import { findingOf } from '../findings/from-incident.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import type { RunHistory } from '../history/run-history.ts'
import type { MetricValue } from '../store/metric-values.ts'
import { NS_PER_MS, toNs } from '../support/time.ts'

const HAS_METRICS = new Set(['checked', 'partial'])

export function seriesKeyOf({ service, metric }: Pick<MetricValue, 'service' | 'metric'>): string {
  return JSON.stringify([service, metric])
}

/** Each ended trace's last value of each metric that its service follows from run to run. */
export function lastValuesOf(history: RunHistory, traces: readonly TraceSummary[], plan: DetectorPlan): MetricValue[] {
  const last = new Map<string, MetricValue>()
  const withMetrics = traces.filter(({ ended, checks }) => ended && HAS_METRICS.has(checks.convergence ?? ''))
  if (withMetrics.length === 0) return []
  const summaries = new Map(withMetrics.map((trace) => [trace.trace_id, trace]))
  for (const { operation } of history.events) {
    const { signals, service, traceId, spanId, startNs, endNs } = operation
    const where = summaries.get(traceId)
    if (!where) continue
    for (const [metric, value] of signals?.metrics ?? []) {
      const options = optionsFor(plan, convergence, service)
      if (!options || !settingsOf(options, metric)?.across_runs || !Number.isFinite(value)) continue
      last.set(traceId + seriesKeyOf({ service, metric }), {
        service,
        metric,
        trace_id: traceId,
        span_id: spanId,
        conversation_id: where.conversation_id,
        agent: where.agent,
        start_ms: Number(startNs / NS_PER_MS),
        end_ms: Number(endNs / NS_PER_MS),
        value,
      })
    }
  }
  return [...last.values()]
}

/** The findings on one service's values of one metric, given in any order. */
export function findingsAcrossRuns(values: readonly MetricValue[], plan: DetectorPlan): Finding[] {
  const [first] = values
  const options = first && optionsFor(plan, convergence, first.service)
  if (!options) return []
  const byTrace = new Map(values.map((value) => [value.trace_id, value]))
  const runs = values
    .toSorted((a, b) => a.end_ms - b.end_ms || (a.trace_id < b.trace_id ? -1 : 1))
    .map((value) => ({ operation: operationOf(value), value: value.value }))
  return checkAcrossRuns(first.metric, runs, options).map((incident) => {
    const where = byTrace.get(incident.firstAt.traceId)
    return findingOf(convergence, incident, {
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
