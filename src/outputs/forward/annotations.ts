import type { Finding } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { ATTRIBUTES, EVENTS } from '../../otlp/semconv.generated.ts'
import type { Attributes, AttributeValue, Scope, Span, SpanEvent } from '../../otlp/types.ts'
import { digest } from '../../support/hash.ts'
import { VERSION } from '../../support/version.ts'

/** What we add to a span. */
export interface Annotation {
  readonly attributes: Attributes
  readonly events: readonly SpanEvent[]
}

const SPAN_KIND_INTERNAL = 1
const SPAN_ID_LENGTH = 16
const TRACE_FLAGS = 0xff
const OWN_SCOPE: Scope = {
  name: 'spanwatch',
  version: VERSION,
  attributes: new Map(),
  droppedAttributesCount: 0,
  schemaUrl: '',
}

const integer = (value: number | null): bigint | null =>
  value === null ? null : BigInt.asIntN(64, BigInt(Math.round(value)))

function known(values: Record<string, AttributeValue>): Attributes {
  return new Map(Object.entries(values).filter(([, value]) => value !== null))
}

function findingEvent(finding: Finding, timeNs: bigint): SpanEvent {
  const attributes = known({
    [ATTRIBUTES.findingId]: finding.id,
    [ATTRIBUTES.findingDetector]: finding.detector,
    [ATTRIBUTES.findingKind]: finding.kind,
    [ATTRIBUTES.findingSeverity]: finding.severity,
    [ATTRIBUTES.findingConfidence]: finding.confidence,
    [ATTRIBUTES.findingMessage]: finding.message,
    [ATTRIBUTES.findingAdvice]: finding.advice,
    [ATTRIBUTES.findingEvidence]: JSON.stringify(finding.evidence),
    [ATTRIBUTES.findingCount]: integer(finding.count),
    [ATTRIBUTES.findingAgent]: finding.agent,
    [ATTRIBUTES.findingSubject]: finding.subject,
    [ATTRIBUTES.findingWastedTokens]: integer(finding.wasted_tokens),
    [ATTRIBUTES.findingWastedUsd]: finding.wasted_usd,
  })
  return { name: EVENTS.finding, timeNs, attributes, droppedAttributesCount: 0 }
}

function summaryAttributes(summary: TraceSummary, findings: readonly Finding[]): Attributes {
  const isFlagged = findings.length > 0
  if (!isFlagged && summary.dialects.length === 0) return new Map()
  return known({
    [ATTRIBUTES.flagged]: isFlagged,
    [ATTRIBUTES.traceFindings]: integer(findings.length),
    [ATTRIBUTES.traceSeverity]: summary.severity,
    [ATTRIBUTES.traceDetectors]: isFlagged ? [...new Set(findings.map(({ detector }) => detector))].sort() : null,
    [ATTRIBUTES.traceInputTokens]: integer(summary.input_tokens),
    [ATTRIBUTES.traceOutputTokens]: integer(summary.output_tokens),
    [ATTRIBUTES.traceCostUsd]: summary.cost_usd,
  })
}

/** `own` are the findings to put on this span, and `all` the trace's. Undefined where there is nothing to add. */
export function annotationFor(
  span: Span,
  own: readonly Finding[],
  trace: { readonly summary: TraceSummary; readonly findings: readonly Finding[] },
): Annotation | undefined {
  const attributes = span.parentSpanId === '' ? summaryAttributes(trace.summary, trace.findings) : new Map()
  if (own.length > 0) attributes.set(ATTRIBUTES.flagged, true)
  return attributes.size > 0
    ? { attributes, events: own.map((finding) => findingEvent(finding, span.endNs)) }
    : undefined
}

/** Only adds: an attribute that the sender set keeps its value. */
export function annotate(span: Span, { attributes, events }: Annotation): Span {
  const added = [...attributes].filter(([key]) => !span.attributes.has(key))
  return { ...span, attributes: new Map([...span.attributes, ...added]), events: [...span.events, ...events] }
}

export function findingSpanId(finding: Finding): string {
  return digest(`span ${finding.id}`).slice(0, SPAN_ID_LENGTH)
}

/** For the child span of a finding. Its event gets its time from that span. */
export function findingAnnotation(finding: Finding): Annotation {
  return { attributes: new Map([[ATTRIBUTES.flagged, true]]), events: [findingEvent(finding, 0n)] }
}

/** Carries a finding whose own span cannot. It lies within that span's time, or Jaeger would warn of clock skew. */
export function childSpan(parent: Span, spanId: string, { attributes, events }: Annotation): Span {
  return {
    resource: parent.resource,
    scope: OWN_SCOPE,
    traceId: parent.traceId,
    spanId,
    parentSpanId: parent.spanId,
    traceState: parent.traceState,
    flags: parent.flags & TRACE_FLAGS,
    name: EVENTS.finding,
    kind: SPAN_KIND_INTERNAL,
    startNs: parent.startNs,
    endNs: parent.endNs,
    attributes,
    droppedAttributesCount: 0,
    events: events.map((event) => ({ ...event, timeNs: parent.endNs })),
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 0,
    statusMessage: '',
  }
}

export function findingIdsIn(events: readonly SpanEvent[]): string[] {
  return events.map((event) => String(event.attributes.get(ATTRIBUTES.findingId)))
}
