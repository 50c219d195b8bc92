// The rows of the Collector's ClickHouse exporter, put back into records.
import { flatAttributes, naming, resourceWith, scopeNamed, spanWith } from '../../otlp/files/plain-records.ts'
import { settleLogIds } from '../../otlp/ids.ts'
import { spanKindOf, statusCodeOf } from '../../otlp/json/records.ts'
import { idOf, listOf, objectOf, parseId, stringOf, uint32Of, uint64Of } from '../../otlp/json/scalars.ts'
import type { Attributes, LogRecord, Resource, Scope, Span } from '../../otlp/types.ts'
import { asArray, type JsonObject } from '../../support/json/values.ts'
import { getOrCreate } from '../../support/maps.ts'

const nanoseconds = (time: string): string => `toString(toUnixTimestamp64Nano(toDateTime64(${time}, 9)))`
const asTheyAre = (...names: string[]) => Object.fromEntries(names.map((name) => [name, `\`${name}\``]))
const SHARED = {
  Timestamp: nanoseconds('Timestamp'),
  ...asTheyAre('TraceId', 'SpanId', 'ServiceName', 'ResourceAttributes', 'ScopeName', 'ScopeVersion'),
}

/** How to select each column that is read. Releases of the exporter differ in those past the `required`. */
export interface Layout {
  readonly columns: Readonly<Record<string, string>>
  readonly required: readonly string[]
}

export const SPANS: Layout = {
  required: ['Timestamp', 'TraceId', 'SpanId', 'ParentSpanId', 'SpanName', 'ServiceName', 'SpanAttributes', 'Duration'],
  columns: {
    ...SHARED,
    ...asTheyAre('ParentSpanId', 'TraceState', 'SpanName', 'SpanKind', 'SpanAttributes', 'StatusCode', 'StatusMessage'),
    ...asTheyAre(
      'Events.Name',
      'Events.Attributes',
      'Links.TraceId',
      'Links.SpanId',
      'Links.TraceState',
      'Links.Attributes',
    ),
    Duration: 'toString(Duration)',
    'Events.Timestamp': `arrayMap(time -> ${nanoseconds('time')}, \`Events.Timestamp\`)`,
  },
}

export const LOGS: Layout = {
  required: ['Timestamp', 'TraceId', 'SpanId', 'ServiceName', 'Body', 'LogAttributes'],
  columns: {
    ...SHARED,
    ...asTheyAre('TraceFlags', 'SeverityText', 'SeverityNumber', 'Body', 'LogAttributes', 'EventName'),
  },
}

/** A map holds every value as text. Numbers are read from text wherever they are used, but flags are not. */
function attributesOf(json: unknown): Attributes {
  const attributes = flatAttributes(objectOf(json, 'attributes'))
  for (const [key, value] of attributes)
    if (value === 'true' || value === 'false') attributes.set(key, value === 'true')
  return attributes
}

/** Reads the rows of one slice, which share their resources and scopes. Throws `DecodeError` for a row that is invalid. */
export class RowReader {
  private readonly resources = new Map<string, Resource>()
  private readonly scopes = new Map<string, Scope>()

  span(row: JsonObject): Span {
    const startNs = uint64Of(row.Timestamp, 'Timestamp')
    const nested = (column: string, index: number): unknown => asArray(row[column])[index]
    return naming('span', row.SpanId, () =>
      spanWith({
        ...this.originOf(row),
        traceId: idOf(row.TraceId, 'TraceId'),
        spanId: idOf(row.SpanId, 'SpanId'),
        parentSpanId: idOf(row.ParentSpanId, 'ParentSpanId'),
        traceState: stringOf(row.TraceState, 'TraceState'),
        name: stringOf(row.SpanName, 'SpanName'),
        kind: spanKindOf(row.SpanKind),
        startNs,
        // The exporter's subtraction wraps round where a span ends before it starts.
        endNs: BigInt.asUintN(64, startNs + BigInt(String(row.Duration))),
        attributes: attributesOf(row.SpanAttributes),
        events: listOf(row['Events.Name'], 'Events').map((name, index) => ({
          name: stringOf(name, 'Events.Name'),
          timeNs: uint64Of(nested('Events.Timestamp', index), 'Events.Timestamp'),
          attributes: attributesOf(nested('Events.Attributes', index)),
          droppedAttributesCount: 0,
        })),
        links: listOf(row['Links.TraceId'], 'Links').map((traceId, index) => ({
          traceId: idOf(traceId, 'Links.TraceId'),
          spanId: idOf(nested('Links.SpanId', index), 'Links.SpanId'),
          traceState: stringOf(nested('Links.TraceState', index), 'Links.TraceState'),
          attributes: attributesOf(nested('Links.Attributes', index)),
          droppedAttributesCount: 0,
          flags: 0,
        })),
        statusCode: statusCodeOf(row.StatusCode),
        statusMessage: stringOf(row.StatusMessage, 'StatusMessage'),
      }),
    )
  }

  log(row: JsonObject): LogRecord {
    return settleLogIds({
      ...this.originOf(row),
      traceId: parseId(row.TraceId) ?? '',
      spanId: parseId(row.SpanId) ?? '',
      flags: uint32Of(row.TraceFlags, 'TraceFlags'),
      timeNs: uint64Of(row.Timestamp, 'Timestamp'),
      observedTimeNs: 0n,
      severityNumber: uint32Of(row.SeverityNumber, 'SeverityNumber'),
      severityText: stringOf(row.SeverityText, 'SeverityText'),
      eventName: stringOf(row.EventName, 'EventName'),
      body: stringOf(row.Body, 'Body') || null,
      attributes: attributesOf(row.LogAttributes),
      droppedAttributesCount: 0,
    })
  }

  private originOf(row: JsonObject): { resource: Resource; scope: Scope } {
    const { ServiceName, ResourceAttributes, ScopeName, ScopeVersion } = row
    const resource = getOrCreate(this.resources, JSON.stringify([ServiceName, ResourceAttributes]), () => {
      const attributes = attributesOf(ResourceAttributes)
      if (ServiceName) attributes.set('service.name', stringOf(ServiceName, 'ServiceName'))
      return resourceWith(attributes)
    })
    const scope = getOrCreate(this.scopes, JSON.stringify([ScopeName, ScopeVersion]), () =>
      scopeNamed(stringOf(ScopeName, 'ScopeName'), stringOf(ScopeVersion, 'ScopeVersion')),
    )
    return { resource, scope }
  }
}
