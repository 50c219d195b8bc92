// Reads values as Python prints them, which is what `str()` and `repr()` leave in a span.

/** Where an object that was printed as `Name(field=value)` keeps its name. */
export const CLASS_KEY = '__class__'

const MAX_DEPTH = 200
const SPACE = /\s*/y
const STRING_START = /([bu]?r?)('''|"""|'|")/iy
const NUMBER = /[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?/iy
const NAME = /-?[A-Za-z_][\w.]*/y
const KEYWORD = /([A-Za-z_]\w*)\s*=/y
const ENUM_START = /<\w+\.[\w.]+: /y
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[\\'"abfnrtv\n])/g
const ESCAPED: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\n': '' }
const CONSTANTS = new Map<string, unknown>([
  ['True', true],
  ['False', false],
  ['None', null],
])

/**
 * The value that JSON would give for the same data, or undefined where the text is not one Python value. Tuples and
 * sets are lists, an enum member is its value, and `Name(field=value)` is an object. What has no such form, such as
 * `<object at 0x7f>`, a date or an integer that a double would round, stays text.
 */
export function parsePython(text: string): unknown {
  const reader = new Reader(text)
  const value = reader.value(0)
  return reader.isAtEnd() ? value : undefined
}

/** Each method returns undefined at a fault, and nothing is read twice. */
class Reader {
  private at = 0

  constructor(private readonly text: string) {}

  isAtEnd(): boolean {
    this.match(SPACE)
    return this.at === this.text.length
  }

  /** A bare name or `<...>` is a value only in a field, so that prose in brackets is not taken for a list. */
  value(depth: number, isField = false): unknown {
    if (depth > MAX_DEPTH) return undefined
    if (this.take('[')) return this.list(']', depth)
    if (this.take('(')) return this.list(')', depth)
    if (this.take('{')) return this.dictionary(depth)
    if (this.text[this.at] === '<') return depth > 0 ? this.angled(depth) : undefined
    const [, prefix = '', quote] = this.match(STRING_START) ?? []
    if (quote !== undefined) return this.string(quote, /r/i.test(prefix))
    const number = this.match(NUMBER)?.[0]
    if (number !== undefined) return /^-?\d+$/.test(number) && !Number.isSafeInteger(+number) ? number : Number(number)
    const name = this.match(NAME)?.[0]
    if (name === undefined) return undefined
    if (CONSTANTS.has(name)) return CONSTANTS.get(name)
    if (this.text[this.at] === '(') return this.instance(name, depth)
    return isField ? name : undefined
  }

  private list(closer: string, depth: number): unknown[] | undefined {
    const items: unknown[] = []
    const isWhole = this.each(closer, () => {
      items.push(this.value(depth + 1))
      return items.at(-1)
    })
    return isWhole ? items : undefined
  }

  private dictionary(depth: number): unknown {
    const fields: [string, unknown][] = []
    const members: unknown[] = []
    const isWhole = this.each('}', () => {
      const key = this.value(depth + 1)
      if (key === undefined) return undefined
      if (!this.take(':')) return members.push(key)
      const value = this.value(depth + 1, true)
      fields.push([typeof key === 'object' ? JSON.stringify(key) : String(key), value])
      return value
    })
    if (!isWhole || (members.length > 0 && fields.length > 0)) return undefined
    return members.length > 0 ? members : Object.fromEntries(fields)
  }

  private instance(name: string, depth: number): unknown {
    const start = this.at++ - name.length
    const fields: [string, unknown][] = [[CLASS_KEY, name]]
    let hasPositional = false
    const isWhole = this.each(')', () => {
      const key = this.match(KEYWORD)?.[1]
      const value = this.value(depth + 1, key !== undefined)
      if (key === undefined) hasPositional = true
      else fields.push([key, value])
      return value
    })
    if (!isWhole) return undefined
    if (!hasPositional) return Object.fromEntries(fields)
    return depth > 0 ? this.text.slice(start, this.at) : undefined
  }

  private angled(depth: number): unknown {
    if (this.match(ENUM_START)) {
      const value = this.value(depth + 1)
      return this.take('>') ? value : undefined
    }
    const start = this.at
    for (let open = 0; this.at < this.text.length; ) {
      const char = this.text[this.at++]
      if (char === '<') open++
      else if (char === '>' && --open === 0) return this.text.slice(start, this.at)
    }
    return undefined
  }

  private string(quote: string, isRaw: boolean): string | undefined {
    const { text, at: start } = this
    for (let at = start; at < text.length; at += text[at] === '\\' ? 2 : 1) {
      if (text[at] !== quote[0] || !text.startsWith(quote, at)) continue
      this.at = at + quote.length
      return isRaw ? text.slice(start, at) : text.slice(start, at).replace(ESCAPE, unescaped)
    }
    return undefined
  }

  /** Reads items between commas up to `closer`, and says whether they were all there. */
  private each(closer: string, readItem: () => unknown): boolean {
    while (!this.take(closer)) {
      if (readItem() === undefined) return false
      if (!this.take(',')) return this.take(closer)
    }
    return true
  }

  private take(char: string): boolean {
    this.match(SPACE)
    if (this.text[this.at] !== char) return false
    this.at++
    return true
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at
    const found = pattern.exec(this.text)
    if (found) this.at = pattern.lastIndex
    return found
  }
}

function unescaped(_escape: string, code: string): string {
  return code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code)
}
