import { digest } from '../../support/hash.ts'
import { type Enveloped, groupByEnvelope } from '../envelopes.ts'
import type { LogRecord, Span } from '../types.ts'
import { writeLog, writeResource, writeScope, writeSpan } from './write-records.ts'
import { Writer, written } from './writer.ts'

function encodeRequest<Item extends Enveloped>(
  records: readonly Item[],
  write: (writer: Writer, record: Item) => void,
): Buffer {
  const writer = new Writer()
  for (const [resource, scopes] of groupByEnvelope(records)) {
    const resourceStart = writer.open(1)
    writeResource(writer, resource)
    for (const [scope, siblings] of scopes) {
      const scopeStart = writer.open(2)
      writeScope(writer, scope)
      for (const record of siblings) {
        const recordStart = writer.open(2)
        write(writer, record)
        writer.close(recordStart)
      }
      writer.close(scopeStart)
    }
    writer.close(resourceStart)
  }
  return writer.finish()
}

/** An ExportTraceServiceRequest. */
export function encodeTraces(spans: readonly Span[]): Buffer {
  return encodeRequest(spans, writeSpan)
}

/** An ExportLogsServiceRequest. */
export function encodeLogs(records: readonly LogRecord[]): Buffer {
  return encodeRequest(records, writeLog)
}

/** An OTLP Span, which leaves out its resource and scope. */
export function encodeSpan(span: Span): Buffer {
  return written((writer) => writeSpan(writer, span))
}

/** OTLP gives a log record no id. This one covers every field, so it is the same only for a record sent again. */
export function logId(record: LogRecord): string {
  return digest(encodeLogs([record]))
}
