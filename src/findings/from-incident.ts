import type { Detector } from '../detectors/detector.ts'
import type { ReportedIncident } from '../detectors/incident.ts'
import { digest } from '../support/hash.ts'
import { toIsoTime } from '../support/time.ts'
import { NO_DIMENSIONS } from './dimensions.ts'
import type { Finding } from './finding.ts'

export interface Whereabouts {
  readonly conversationId: string | undefined
  readonly agent: string | undefined
}

/** The finding for an incident, at its first revision. Its trace's dimensions are added when it is published. */
export function findingOf(detector: Detector, incident: ReportedIncident, where: Whereabouts): Finding {
  const { onset, firstAt, at } = incident
  return {
    // Findings are stored by trace, so one that moves to another trace of its conversation must be another finding.
    id: digest([detector.name, onset.traceId, onset.spanId, incident.key ?? '', firstAt.traceId].join('\n')),
    revision: 1,
    status: 'active',
    superseded_by: null,
    time: toIsoTime(firstAt.endNs),
    onset_time: toIsoTime(onset.startNs),
    last_time: toIsoTime(at.endNs),
    detector: detector.name,
    kind: incident.kind,
    severity: incident.severity,
    confidence: rounded(Math.min(1, Math.max(0, incident.confidence)), 3) ?? 0,
    message: incident.message.toWellFormed(),
    advice: incident.advice ?? detector.kinds[incident.kind]?.advice ?? '',
    trace_id: firstAt.traceId,
    span_id: firstAt.spanId,
    onset_trace_id: onset.traceId,
    onset_span_id: onset.spanId,
    last_trace_id: at.traceId,
    last_span_id: at.spanId,
    conversation_id: where.conversationId ?? null,
    service: firstAt.service,
    agent: where.agent ?? null,
    subject: incident.subject?.toWellFormed() ?? null,
    dimensions: NO_DIMENSIONS,
    count: rounded(incident.count, 0) ?? 1,
    // As it will read back from storage, so that a stored finding can be compared with a fresh one.
    evidence: JSON.parse(JSON.stringify(incident.evidence)),
    wasted_tokens: rounded(incident.wastedTokens, 0),
    wasted_usd: rounded(incident.wastedUsd, 8),
    waste_estimated: Boolean(incident.isWasteEstimated && (incident.wastedTokens || incident.wastedUsd)),
  }
}

function rounded(value: number | undefined, digits: number): number | null {
  return value !== undefined && Number.isFinite(value) ? Number(value.toFixed(digits)) : null
}
