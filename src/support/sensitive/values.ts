// Reads the value that begins at a place in a text: quoted, bare, a list or object, or an indented block.
import { describesSecret, isSecretName } from './names.ts'
import type { Stretch, Unescaped } from './unescaped.ts'

/** Its strings and numbers, each apart, so that replacing them keeps the structure. `end` is where reading stopped. */
export interface Value {
  readonly leaves: readonly Stretch[]
  readonly end: number
}

/** How far a value with no quotes may go. */
export const BARE = {
  /** To a space, or the next parameter of a query or a connection string. */
  word: /(?:(?![&;,][\w.-]{1,40}=|<\/|'(?!\w))[^\s"`]){1,4096}/y,
  line: /(?:(?!'(?!\w))[^\r\n"`]){1,8192}/y,
  inJson: /[^\s"',}\]]+/y,
  toSemicolon: /[^;\r\n"']+/y,
} as const

const QUOTE_AHEAD = /(?:Secret\w{0,9}\(|[bru])?["'`]/y
/** What follows the quote that ends a string of JSON. */
const AFTER_A_STRING = /\s*(?:[}\]]|$|[,:]\s*(?:["'{[\d-]|true|false|null))/y
const TOKEN = /["'[\]{}]|[^\s"'[\]{},:]+/g
const COLON = /\s*:/y
const BLOCK_LINE = /\r?\n([ \t]*)(- +)?(?:([\w.-]+): +|[\w.-]+:(?=\s))?/y
const LITERAL = /^(?:true|false|null|none|nil|undefined|str|string|redacted|required|\*+)$/i
/** A variable, a template's slot, code that fetches the value, or an encoded quote, which another reading takes up. */
const REFERENCE = /^(?:&quot|%22|\$[{(]|\$[A-Z_]+$|\{\{|<[\w -]*>?$|[A-Za-z_.]+[([](?:.*[)\]][,;]?)?$)/
const ATTRIBUTE = /^[A-Za-z_]+(?:\.[A-Za-z_]+)+$/
const TRAILING = /[\s.,;:)\]}]/

/** The match of a sticky pattern at a place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

export function readValue(source: Unescaped, at: number, bare?: RegExp): Value {
  const { text } = source
  const opening = matchAt(QUOTE_AHEAD, text, at)?.[0]
  if (opening) return readQuoted(source, at + opening.length - 1)
  if (text[at] === '[' || (text[at] === '{' && text[at + 1] !== '{')) return readContainer(source, at)
  const written = (bare && matchAt(bare, text, at)?.[0]) ?? ''
  let length = written.length
  while (length > 0 && TRAILING.test(written.charAt(length - 1))) length--
  const [first = ''] = written.split(/\s/, 1)
  const word = first.slice(0, length).replace(/[,;]$/, '')
  const isCode =
    LITERAL.test(word) || REFERENCE.test(first) || REFERENCE.test(word) || (ATTRIBUTE.test(word) && isSecretName(word))
  return { leaves: isCode || length === 0 ? [] : [{ start: at, end: at + length }], end: at + written.length }
}

/** It ends at a quote that is nested no deeper than the first, or with the string of JSON that it stands in. */
function readQuoted(source: Unescaped, open: number): Value {
  const { text } = source
  const quote = text[open]
  const endsAString = (at: number): boolean => text[at] === '"' && matchAt(AFTER_A_STRING, text, at + 1) !== null
  if (endsAString(open)) return { leaves: [], end: open }
  const width = source.spellingAt(open).length
  // Python and XML do not nest quotes as JSON does, so one in the middle of a word is taken to be inside.
  const closes = (at: number): boolean => source.spellingAt(at).length <= width && !/\w/.test(text.charAt(at + 1))
  let end = open + 1
  while (end < text.length) {
    if (text[end] === quote ? closes(end) : quote !== '"' && endsAString(end)) break
    end++
  }
  const isEmpty = end === open + 1 || /^(?:\$\{|\{\{|\$[A-Z_]+$|\*+$)/.test(text.slice(open + 1, end))
  return { leaves: isEmpty ? [] : [{ start: open + 1, end }], end: text[end] === quote ? end + 1 : end }
}

function readContainer(source: Unescaped, open: number): Value {
  const { text } = source
  const leaves: Stretch[] = []
  let depth = 0
  let key = ''
  let at = open
  do {
    const token = matchAt(TOKEN, text, at)
    if (!token) return { leaves, end: text.length }
    const [written] = token
    at = token.index + written.length
    if (written === '[' || written === '{') depth++
    else if (written === ']' || written === '}') depth--
    else {
      const isQuoted = written === '"' || written === "'"
      const value = isQuoted ? readQuoted(source, token.index) : { leaves: [{ start: token.index, end: at }], end: at }
      if (value.end === token.index) return { leaves, end: at }
      at = value.end
      const [leaf] = value.leaves
      if (!leaf) continue
      // In braces, bare words are more often code than data.
      const isData = isQuoted || (text[open] === '[' ? !LITERAL.test(written) : /^-?\d/.test(written))
      if (matchAt(COLON, text, at)) key = text.slice(leaf.start, leaf.end)
      else if (isData && !describesSecret(key)) leaves.push(leaf)
    }
  } while (depth > 0)
  return { leaves, end: at }
}

/** The lines of YAML, from a line's end, that belong to a key which is indented this far. */
export function readBlock(source: Unescaped, at: number, indent: number): Value {
  const leaves: Stretch[] = []
  for (let end = at; ; ) {
    const [lead, spaces = '', dash, key = ''] = matchAt(BLOCK_LINE, source.text, end) ?? []
    if (lead === undefined || spaces.length < indent + (dash ? 0 : 1)) return { leaves, end }
    const value = readValue(source, end + lead.length, BARE.line)
    if (!describesSecret(key)) for (const leaf of value.leaves) leaves.push(leaf)
    end = value.end
  }
}
