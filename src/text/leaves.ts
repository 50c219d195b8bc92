import { parsePython } from '../support/json/python.ts'
import { isObject, parseJson } from '../support/json/values.ts'
import { nameWords } from './words.ts'

const MAX_DEPTH = 32
/** A longer text is compared as text. */
const MAX_PARSED_LENGTH = 256 * 1024
const MAX_PATH_LENGTH = 160
const FIELD_GAP = /(None|True|False|[\]}]) (?=\w+=)/g

/** The object, list or string that a text holds as JSON or as Python prints it, or else the text itself. */
export function parseLoosely(text: string): unknown {
  if (text.length > MAX_PARSED_LENGTH) return text
  if (/^\s*[[{"]/.test(text)) return parseJson(text) ?? parsePython(text) ?? text
  // Pydantic prints a model as its fields alone, with spaces between.
  if (/^\w+=/.test(text)) return parsePython(`Fields(${text.replace(FIELD_GAP, '$1,')})`) ?? text
  return (/^[A-Z]\w*\(\w+=/.test(text) ? parsePython(text) : undefined) ?? text
}

/** The object or list that a text holds as JSON. */
export function parseStructure(text: string): object | undefined {
  return /^\s*[[{]/.test(text) ? (parseJson(text) as object | undefined) : undefined
}

export interface Leaf {
  /** The keys and indices that lead to it. */
  readonly path: string
  /** The nearest key. */
  readonly key: string
  readonly text: string
}

function pathTo(parent: string, name: string): string {
  const path = `${parent}.${name}`
  return path.length > MAX_PATH_LENGTH ? path.slice(-MAX_PATH_LENGTH) : path
}

/** A value's scalars in the order of their keys, so that equal values have equal leaves. Undefined if it is too deep. */
export function leavesOf(root: unknown): Leaf[] | undefined {
  const leaves: Leaf[] = []
  const visit = (value: unknown, path: string, key: string, depth: number): boolean => {
    if (depth > MAX_DEPTH) return false
    if (typeof value !== 'object' || value === null) {
      leaves.push({ path, key, text: String(value) })
      return true
    }
    if (Array.isArray(value) && value.length > 0) {
      return value.every((item, index) => visit(item, `${path}.${index}`, key, depth + 1))
    }
    const names = isObject(value) ? Object.keys(value).sort() : []
    if (isObject(value) && names.length > 0) {
      return names.every((name) => visit(value[name], pathTo(path, name), name.slice(0, MAX_PATH_LENGTH), depth + 1))
    }
    leaves.push({ path, key, text: JSON.stringify(value) })
    return true
  }
  return visit(root, '', '', 0) ? leaves : undefined
}

/** The leaves of a JSON text. Any other text is one leaf. */
export function leavesOfText(text: string): Leaf[] {
  return leavesOf(parseLoosely(text)) ?? [{ path: '', key: '', text }]
}

/** Its key in lower-case words: `request id` for `requestId`. */
export function keyWords(key: string): string {
  return /^[a-z]*$/.test(key) ? key : nameWords(key).join(' ')
}
