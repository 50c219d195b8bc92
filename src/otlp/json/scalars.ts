import { isObject, type JsonObject } from '../../support/json/values.ts'
import { DecodeError } from '../decoding.ts'

const INTEGER = /^-?\d{1,20}$/
const DECIMAL = /^(?:-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|NaN|-?Infinity)$/
const HEX = /^[0-9a-fA-F]*$/
const BASE64 = /^[\w+/-]*={0,2}$/
const BASE64_ID = /^(?:[\w+/-]{22}==|[\w+/-]{11}=)$/
const MAX_UINT32 = 0xffff_ffff
const NO_FIELDS: JsonObject = Object.freeze({})

/** In every reader here, `null` and a missing field both mean unset. */
export const isUnset = (json: unknown): json is null | undefined => json === undefined || json === null

function wrongType(field: string, expected: string): DecodeError {
  return new DecodeError(`${field} must be ${expected}`)
}

export function objectOf(json: unknown, field: string): JsonObject {
  if (isObject(json)) return json
  if (isUnset(json)) return NO_FIELDS
  throw wrongType(field, 'an object')
}

export function listOf(json: unknown, field: string): unknown[] {
  if (Array.isArray(json)) return json
  if (isUnset(json)) return []
  throw wrongType(field, 'an array')
}

/** Lone surrogates become U+FFFD, since neither protobuf nor ClickHouse can hold them. */
export function stringOf(json: unknown, field: string): string {
  if (typeof json === 'string') return json.toWellFormed()
  if (isUnset(json)) return ''
  throw wrongType(field, 'a string')
}

export function booleanOf(json: unknown, field: string): boolean {
  if (json === true || json === 'true') return true
  if (json === false || json === 'false') return false
  throw wrongType(field, 'true or false')
}

export function doubleOf(json: unknown, field: string): number {
  if (typeof json === 'number') return json
  if (typeof json === 'string' && DECIMAL.test(json)) return Number(json)
  throw wrongType(field, 'a number')
}

function integerOf(json: unknown, field: string): bigint | undefined {
  if (isUnset(json)) return 0n
  if (typeof json === 'string' && INTEGER.test(json)) return BigInt(json)
  const number = doubleOf(json, field)
  return Number.isInteger(number) ? BigInt(number) : undefined
}

/** What does not fit 64 bits stays a double: the JavaScript exporter writes 1e21 as an `intValue`. */
export function int64OrDoubleOf(json: unknown, field: string): bigint | number {
  const integer = integerOf(json, field)
  return integer !== undefined && BigInt.asIntN(64, integer) === integer ? integer : doubleOf(json, field)
}

export function uint64Of(json: unknown, field: string): bigint {
  const integer = integerOf(json, field)
  if (integer !== undefined && BigInt.asUintN(64, integer) === integer) return integer
  throw wrongType(field, 'an unsigned 64-bit integer')
}

export function uint32Of(json: unknown, field: string): number {
  if (isUnset(json)) return 0
  const number = doubleOf(json, field)
  if (Number.isInteger(number) && number >= 0 && number <= MAX_UINT32) return number >>> 0
  throw wrongType(field, 'an unsigned 32-bit integer')
}

export function bytesOf(json: unknown, field: string): Uint8Array {
  if (typeof json === 'string' && BASE64.test(json)) return new Uint8Array(Buffer.from(json, 'base64'))
  throw wrongType(field, 'base64')
}

/** Lower-case hex, from hex in either case or from the base64 that generic protobuf printers write. */
export function parseId(json: unknown): string | undefined {
  if (isUnset(json)) return ''
  if (typeof json !== 'string') return undefined
  if (json.length % 2 === 0 && HEX.test(json)) return json.toLowerCase()
  return BASE64_ID.test(json) ? Buffer.from(json, 'base64').toString('hex') : undefined
}

export function idOf(json: unknown, field: string): string {
  const id = parseId(json)
  if (id === undefined) throw wrongType(field, 'hex: 32 digits for a trace, 16 for a span')
  return id
}

/** Reads an enum from its number or its name, with or without the prefix. An unknown name is the default, 0. */
export function enumReader(field: string, prefix: string, names: readonly string[]): (json: unknown) => number {
  const numbers = new Map(names.flatMap((name, number) => [name, prefix + name].map((key) => [key, number] as const)))
  return (json) => {
    if (isUnset(json)) return 0
    if (typeof json === 'string' && !INTEGER.test(json)) return numbers.get(json.toUpperCase()) ?? 0
    const number = doubleOf(json, field)
    if ((number | 0) === number) return number | 0
    throw wrongType(field, 'a 32-bit integer')
  }
}
