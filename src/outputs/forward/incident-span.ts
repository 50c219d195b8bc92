import type { Severity } from '../../detectors/incident.ts'
import { type Finding, isAtLeast } from '../../findings/finding.ts'
import { ATTRIBUTES, EVENTS } from '../../otlp/semconv.generated.ts'
import { type AttributeValue, type Span, STATUS_ERROR } from '../../otlp/types.ts'
import type { SpanOutline } from '../../store/index.ts'
import { findingAttributes } from './annotations.ts'

/** All of a span that shows an incident, but what it takes from a stored span of its trace. */
export type IncidentSpan = Pick<
  Span,
  'traceId' | 'parentSpanId' | 'name' | 'startNs' | 'endNs' | 'attributes' | 'events' | 'statusCode' | 'statusMessage'
>

export interface PlacedIncident {
  readonly span: IncidentSpan
  /** The stored span whose resource it has. */
  readonly anchorId: string
}

/** What a backend has been sent of one incident in one trace. */
export interface Shown {
  /** Oldest first. */
  readonly spans: readonly IncidentSpan[]
  readonly hasEvent: boolean
}

/** The stored spans of a trace, by id. */
export type Outline = ReadonlyMap<string, SpanOutline>

type Extent = Pick<Span, 'startNs' | 'endNs'>

const RETRACTED = 'retracted'

const earlier = (a: bigint, b: bigint): bigint => (a < b ? a : b)
const later = (a: bigint, b: bigint): bigint => (a > b ? a : b)
const covers = (outer: Extent, inner: Extent): boolean => outer.startNs <= inner.startNs && inner.endNs <= outer.endNs

/** An incident that began in an earlier trace, or went on in a later one, lasts to this trace's edge. */
function extentIn(finding: Finding, traceId: string, outline: Outline, anchor: Extent): Extent {
  const onset = finding.onset_trace_id === traceId ? outline.get(finding.onset_span_id) : undefined
  const last = finding.last_trace_id === traceId ? outline.get(finding.last_span_id) : undefined
  const all = onset && last ? [] : [...outline.values()]
  return {
    startNs: (onset ? [onset] : all).reduce((time, { startNs }) => earlier(time, startNs), anchor.startNs),
    endNs: (last ? [last] : all).reduce((time, { endNs }) => later(time, endNs), anchor.endNs),
  }
}

/** The part that the backend has yet to see, if any. A span cannot be amended, so an incident that goes on gets another. */
function unshown(finding: Finding, traceId: string, whole: Extent, { spans, hasEvent }: Shown): Extent | undefined {
  const latest = spans.at(-1)
  const isWithdrawn = latest?.attributes.get(ATTRIBUTES.findingStatus) === RETRACTED
  if (finding.status === RETRACTED) return (latest || hasEvent) && !isWithdrawn ? whole : undefined
  if (!latest || isWithdrawn) return whole
  if (traceId !== finding.last_trace_id) return undefined
  if (whole.endNs > latest.endNs) return { startNs: later(latest.endNs, whole.startNs), endNs: whole.endNs }
  return isAtLeast(latest.attributes.get(ATTRIBUTES.findingSeverity) as Severity, finding.severity) ? undefined : whole
}

/** The nearest span from the anchor up that covers the extent, or has yet to end. Jaeger warns of a child that sticks out. */
function parentFor(extent: Extent, anchor: SpanOutline, outline: Outline): Extent & Pick<Span, 'parentSpanId'> {
  const passed = new Set<SpanOutline>()
  for (let span = anchor; ; ) {
    if (covers(span, extent) || span.parentSpanId === '' || passed.has(span)) {
      const clamp = (time: bigint): bigint => earlier(later(time, span.startNs), span.endNs)
      return { parentSpanId: span.spanId, startNs: clamp(extent.startNs), endNs: clamp(extent.endNs) }
    }
    passed.add(span)
    const parent = outline.get(span.parentSpanId)
    if (!parent) return { ...extent, parentSpanId: span.parentSpanId }
    span = parent
  }
}

/** The span at which the finding shows in this trace: its last, or else its first. */
export function anchorIdIn(finding: Finding, traceId: string): string {
  return traceId === finding.last_trace_id ? finding.last_span_id : finding.span_id
}

/** The span that brings one trace up to date with the finding, if it needs one. */
export function incidentSpanFor(
  finding: Finding,
  { traceId, outline, shown, url }: { traceId: string; outline: Outline; shown: Shown; url: string },
): PlacedIncident | undefined {
  const anchor = outline.get(anchorIdIn(finding, traceId))
  const extent = anchor && unshown(finding, traceId, extentIn(finding, traceId, outline, anchor), shown)
  if (!extent) return undefined
  const place = parentFor(extent, anchor, outline)
  // What lies beyond the root's end cannot be shown.
  if (place.endNs < extent.endNs && place.startNs === place.endNs && shown.spans.length > 0) return undefined
  const isRetracted = finding.status === RETRACTED
  const isError = !isRetracted && finding.severity === 'critical'
  const name = `${finding.detector}/${finding.kind}`
  // It has no score: a reader would take a confidence for a grade, and spanwatch itself for a metric.
  const evaluation = new Map<string, AttributeValue>([
    ['gen_ai.evaluation.name', name],
    ['gen_ai.evaluation.score.label', isRetracted ? RETRACTED : finding.severity],
    ['gen_ai.evaluation.explanation', isRetracted ? `Later spans disproved this: ${finding.message}` : finding.message],
  ])
  const span: IncidentSpan = {
    ...place,
    traceId,
    name: isRetracted ? `${RETRACTED}: ${name}` : name,
    attributes: new Map([
      ...findingAttributes(finding),
      [ATTRIBUTES.findingStatus, finding.status],
      [ATTRIBUTES.findingUrl, url],
    ]),
    events: [
      { name: EVENTS.genAiEvaluationResult, timeNs: place.endNs, attributes: evaluation, droppedAttributesCount: 0 },
    ],
    statusCode: isError ? STATUS_ERROR : 0,
    statusMessage: isError ? finding.message : '',
  }
  return { span, anchorId: anchor.spanId }
}
