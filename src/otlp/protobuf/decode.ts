import { type Decoded, type DecodeLimits, Decoding } from '../decoding.ts'
import type { Resource, Scope, Span } from '../types.ts'
import { readLog, readResource, readScope, readSpan } from './read-records.ts'
import { asBuffer, Reader } from './reader.ts'

/** Every signal nests its records in two levels of this shape: one under a resource, one under a scope. */
export interface Envelope {
  header: Reader
  items: Reader[]
  schemaUrl: string
}

const NOTHING = Buffer.alloc(0)

function readEnvelope(reader: Reader, decoding: Decoding): Envelope {
  const envelope: Envelope = { header: new Reader(NOTHING), items: [], schemaUrl: '' }
  while (reader.next()) {
    decoding.countValues()
    if (reader.field === 1) envelope.header = reader.message()
    else if (reader.field === 2) envelope.items.push(reader.message())
    else if (reader.field === 3) envelope.schemaUrl = reader.key()
    else reader.skip()
  }
  return envelope
}

/** The resource envelopes of a request of any signal. */
export function readRequest(bytes: Uint8Array, decoding: Decoding): Reader[] {
  const reader = new Reader(asBuffer(bytes))
  const envelopes: Reader[] = []
  while (reader.next()) {
    decoding.countValues()
    if (reader.field === 1) envelopes.push(reader.message())
    else reader.skip()
  }
  return envelopes
}

type AddRecord = (reader: Reader, resource: Resource, scope: Scope) => void

function readRecords(bytes: Uint8Array, decoding: Decoding, add: AddRecord): Decoded {
  decoding.isolateEach(readRequest(bytes, decoding), (resourceReader) => {
    const outer = readEnvelope(resourceReader, decoding)
    const resource = decoding.attempt(() => readResource(outer.header, outer.schemaUrl, decoding))
    decoding.isolateEach(outer.items, (scopeReader) => {
      const inner = readEnvelope(scopeReader, decoding)
      const scope = decoding.attempt(() => readScope(inner.header, inner.schemaUrl, decoding))
      decoding.addEach(inner.items, resource, scope, add)
    })
  })
  return decoding.result
}

/** An ExportTraceServiceRequest. Throws `DecodeError` only where the request as a whole is unreadable. */
export function decodeTraces(bytes: Uint8Array, limits?: DecodeLimits): Decoded {
  const decoding = new Decoding(limits)
  return readRecords(bytes, decoding, (reader, resource, scope) => {
    decoding.result.spans.push(readSpan(reader, resource, scope, decoding))
  })
}

/** An ExportLogsServiceRequest. */
export function decodeLogs(bytes: Uint8Array, limits?: DecodeLimits): Decoded {
  const decoding = new Decoding(limits)
  return readRecords(bytes, decoding, (reader, resource, scope) => {
    decoding.result.logs.push(readLog(reader, resource, scope, decoding))
  })
}

/** The inverse of `encodeSpan`. */
export function decodeSpan(bytes: Uint8Array, resource: Resource, scope: Scope): Span {
  return readSpan(new Reader(asBuffer(bytes)), resource, scope, new Decoding())
}
