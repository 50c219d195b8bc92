// Metrics are only passed on, so they stay protobuf bytes, and are converted only for JSON peers.
import protobuf from 'protobufjs'
import { messageOf } from '../support/errors.ts'
import type { JsonObject } from '../support/json/values.ts'
import { DecodeError, Decoding } from './decoding.ts'
import {
  booleanOf,
  bytesOf,
  doubleOf,
  idOf,
  int64OrDoubleOf,
  isUnset,
  listOf,
  objectOf,
  stringOf,
  uint64Of,
} from './json/scalars.ts'
import { messageType } from './protobuf/schema.ts'
import type { ExportResponse } from './replies.ts'

const REQUEST = 'ExportMetricsServiceRequest'
const ID_FIELDS = new Set(['traceId', 'spanId'])

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)

function fieldFromJson(field: protobuf.Field, json: unknown, decoding: Decoding, depth: number): unknown {
  const { name, type, resolvedType } = field
  if (resolvedType instanceof protobuf.Type) return messageFromJson(resolvedType, objectOf(json, name), decoding, depth)
  if (resolvedType) return typeof json === 'string' ? json : doubleOf(json, name)
  if (ID_FIELDS.has(name)) return Buffer.from(idOf(json, name), 'hex')
  if (type === 'string') return stringOf(json, name)
  if (type === 'bool') return booleanOf(json, name)
  if (type === 'bytes') return bytesOf(json, name)
  if (type === 'fixed64' || type === 'uint64') return String(uint64Of(json, name))
  if (type === 'sfixed64' || type === 'int64') return String(int64OrDoubleOf(json, name))
  return doubleOf(json, name)
}

/** From OTLP/JSON to what protobufjs takes, as leniently as spans are read. */
function messageFromJson(type: protobuf.Type, json: JsonObject, decoding: Decoding, depth: number): JsonObject {
  const innerDepth = type.name === 'ArrayValue' || type.name === 'KeyValueList' ? depth + 1 : depth
  decoding.checkDepth(innerDepth)
  const message: Record<string, unknown> = {}
  for (const field of type.fieldsArray) {
    const value = json[field.name] ?? json[snakeCase(field.name)]
    if (isUnset(value)) continue
    const convert = (item: unknown): unknown => fieldFromJson(field, item, decoding, innerDepth)
    message[field.name] = field.repeated ? listOf(value, field.name).map(convert) : convert(value)
  }
  return message
}

function invalidMetrics(error: unknown): DecodeError {
  return new DecodeError(`not a valid metrics request: ${messageOf(error)}`)
}

/** From a parsed OTLP/JSON metrics request. */
export function metricsToProtobuf(request: unknown): Uint8Array {
  const type = messageType(REQUEST)
  try {
    const message = messageFromJson(type, objectOf(request, 'the request'), new Decoding(), 0)
    return type.encode(type.fromObject(message)).finish()
  } catch (error) {
    throw invalidMetrics(error)
  }
}

export function metricsToJson(request: Uint8Array): string {
  const type = messageType(REQUEST)
  const withHexIds = (key: string, value: unknown): unknown =>
    ID_FIELDS.has(key) && typeof value === 'string' ? Buffer.from(value, 'base64').toString('hex') : value
  try {
    return JSON.stringify(type.toObject(type.decode(request), { longs: String, bytes: String, json: true }), withHexIds)
  } catch (error) {
    throw invalidMetrics(error)
  }
}

/** Whether protobuf of an unknown signal is a metrics request. */
export function holdsMetrics(request: Uint8Array): boolean {
  try {
    return metricsToJson(request).includes('"dataPoints":')
  } catch {
    return false
  }
}

/** Calls `visit` on each field of a decoded message, at any depth, that is a list. */
function visitLists(message: object, visit: (name: string, list: unknown[]) => void): void {
  for (const [name, value] of Object.entries(message)) {
    if (Array.isArray(value)) visit(name, value)
    for (const item of Array.isArray(value) ? value : [value])
      if (typeof item === 'object' && item !== null && !(item instanceof Uint8Array)) visitLists(item, visit)
  }
}

function decodeRequest(request: Uint8Array): protobuf.Message {
  try {
    return messageType(REQUEST).decode(request)
  } catch (error) {
    throw invalidMetrics(error)
  }
}

/** The answer that tells a sender that none of its data points was kept, and not to send them again. */
export function rejectMetrics(request: Uint8Array, message: string): ExportResponse {
  let rejected = 0
  visitLists(decodeRequest(request), (name, list) => {
    if (name === 'dataPoints') rejected += list.length
  })
  return { rejected, message }
}

interface ScalarValue {
  stringValue?: string
  intValue?: unknown
  arrayValue?: { values: ScalarValue[] } | null
}

/** A request in which each text and integer among the attributes, at any depth, has been through `change`. */
export function mapMetricAttributes(request: Uint8Array, change: (key: string, value: string) => string): Uint8Array {
  const changeValue = (key: string, value: ScalarValue): void => {
    for (const item of value.arrayValue?.values ?? []) changeValue(key, item)
    const field = (['stringValue', 'intValue'] as const).find((name) => Object.hasOwn(value, name))
    const changed = field && change(key, String(value[field]))
    if (!field || changed === String(value[field])) return
    delete value[field]
    value.stringValue = changed
  }
  const message = decodeRequest(request)
  visitLists(message, (_, list) => {
    for (const { key, value } of list as { key?: string; value?: ScalarValue | null }[])
      if (key !== undefined && value) changeValue(key, value)
  })
  return messageType(REQUEST).encode(message).finish()
}
