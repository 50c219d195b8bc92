import type { Finding } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { ATTRIBUTES, EVENTS } from '../../otlp/semconv.generated.ts'
import type { Attributes, AttributeValue, Resource, Scope, Span, SpanEvent } from '../../otlp/types.ts'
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

const NO_RESOURCE: Resource = { attributes: new Map(), droppedAttributesCount: 0, entityRefs: [], schemaUrl: '' }
const NO_SCOPE: Scope = { name: '', version: '', attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }

export const NO_SPAN: Omit<Span, 'traceId' | 'spanId' | 'attributes' | 'events'> = {
  resource: NO_RESOURCE,
  scope: NO_SCOPE,
  parentSpanId: '',
  traceState: '',
  flags: 0,
  name: '',
  kind: 0,
  startNs: 0n,
  endNs: 0n,
  droppedAttributesCount: 0,
  droppedEventsCount: 0,
  links: [],
  droppedLinksCount: 0,
  statusCode: 0,
  statusMessage: '',
}

const integer = (value: number | null): bigint | null =>
  value === null ? null : BigInt.asIntN(64, BigInt(Math.round(value)))

function known(values: Record<string, AttributeValue>): Attributes {
  return new Map(Object.entries(values).filter(([, value]) => value !== null))
}

export function findingAttributes(finding: Finding): Attributes {
  return known({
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
}

function findingEvent(finding: Finding, timeNs: bigint): SpanEvent {
  return { name: EVENTS.finding, timeNs, attributes: findingAttributes(finding), droppedAttributesCount: 0 }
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

/** For a span of our own, from whatever makes it the one that it is. */
export function spanIdFor(identity: string): string {
  return digest(`span ${identity}`).slice(0, SPAN_ID_LENGTH)
}

/** For the child span of a finding. Its event gets its time from that span. */
export function findingAnnotation(finding: Finding): Annotation {
  return { attributes: new Map([[ATTRIBUTES.flagged, true]]), events: [findingEvent(finding, 0n)] }
}

/** Makes a span ours, in the trace and under the resource of a stored one. */
export function ownSpan(span: Span, { resource, traceState, flags }: Span): Span {
  return { ...span, resource, scope: OWN_SCOPE, traceState, flags: flags & TRACE_FLAGS, kind: SPAN_KIND_INTERNAL }
}

/** Carries a finding whose own span cannot. It lies within that span's time, or Jaeger would warn of clock skew. */
export function childSpan(parent: Span, spanId: string, { attributes, events }: Annotation): Span {
  const { traceId, spanId: parentSpanId, startNs, endNs } = parent
  const timed = events.map((event) => ({ ...event, timeNs: endNs }))
  const name = EVENTS.finding
  return ownSpan({ ...NO_SPAN, traceId, spanId, parentSpanId, name, startNs, endNs, attributes, events: timed }, parent)
}

export function findingIdsIn(events: readonly SpanEvent[]): string[] {
  return events.map((event) => String(event.attributes.get(ATTRIBUTES.findingId)))
}
