import { parsePython } from '../support/json/python.ts'
import { asText, parseJson, unwrapJson } from '../support/json/values.ts'

/** How Python begins a dictionary or an object, alone or in a list. JSON never begins so. */
const PRINTED_START = /^[[(]{0,2}(?:\{'|[A-Z]\w*\(\s*\w+=)/
const QUOTED_OBJECT_START = /^"[A-Z]\w*\((?:\\n| )*\w+=/

export function looksPrinted(text: string): boolean {
  return PRINTED_START.test(text)
}

/** The structure that Python printed as this text. Undefined for JSON, and for any other text. */
export function readPrinted(text: unknown): unknown {
  if (typeof text !== 'string') return undefined
  if (QUOTED_OBJECT_START.test(text)) return readPrinted(parseJson(text))
  return looksPrinted(text) ? parsePython(text) : undefined
}

/** For fields that one sender writes as a structure, another as JSON, and a third as Python prints it. */
export function toStructure(value: unknown): unknown {
  return readPrinted(value) ?? unwrapJson(value)
}

/** Text as it is, unless Python printed it from a structure: that, like any structure, as JSON. */
export function toJsonText(value: unknown): string | undefined {
  return asText(readPrinted(value) ?? value)
}
