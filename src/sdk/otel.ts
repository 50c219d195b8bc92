// The parts of the OpenTelemetry JS SDK's records that are read. They are spelled out, and not imported, so that
// versions 1 and 2 both fit.
import type { HrTime, SpanContext } from '@opentelemetry/api'

export interface OtelScope {
  readonly name: string
  readonly version?: string
}

export interface OtelResource {
  readonly attributes: object
}

export interface OtelSpan {
  spanContext(): SpanContext
  readonly name: string
  readonly kind: number
  /** Version 2. */
  readonly parentSpanContext?: SpanContext
  /** Version 1. */
  readonly parentSpanId?: string
  readonly startTime: HrTime
  readonly endTime: HrTime
  readonly status: { readonly code: number; readonly message?: string }
  readonly attributes: object
  readonly events: readonly { readonly name: string; readonly time: HrTime; readonly attributes?: object }[]
  readonly resource: OtelResource
  /** Version 2. */
  readonly instrumentationScope?: OtelScope
  /** Version 1. */
  readonly instrumentationLibrary?: OtelScope
  readonly droppedAttributesCount?: number
  readonly droppedEventsCount?: number
}

export interface OtelLogRecord {
  readonly spanContext?: SpanContext
  readonly hrTime: HrTime
  readonly hrTimeObserved: HrTime
  readonly eventName?: string
  readonly body?: unknown
  readonly attributes: object
  readonly resource: OtelResource
  readonly instrumentationScope: OtelScope
  readonly droppedAttributesCount?: number
}
