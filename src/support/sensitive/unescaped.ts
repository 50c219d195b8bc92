import { unescape as percentDecode } from 'node:querystring'
import { decodeXML } from 'entities'

export interface Stretch {
  readonly start: number
  readonly end: number
}

/** Stands for a placeholder that redaction or masking has already put in. */
export const HIDDEN = '\ufffc'

const BACKSLASHED = [
  String.raw`(?:\x1b|\\+(?:u001[bB]|x1[bB]))\[[\d;]{0,20}m`,
  String.raw`\\+(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|["'/nrt])?`,
  String.raw`\[(?:secret|[a-z_]{1,16}:[a-z]{6})\]`,
].join('|')
const ENCODED = String.raw`%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}|&(?:quot|apos|amp|lt|gt|#\d{1,6}|#x[\da-fA-F]{1,5});`
const HAS_ENCODING = new RegExp(ENCODED)
const ESCAPES = new RegExp(BACKSLASHED, 'g')
const ESCAPES_AND_ENCODINGS = new RegExp(`${BACKSLASHED}|${ENCODED}`, 'g')
const TWICE_ENCODED = String.raw`%(?:25){1,2}[0-7][\da-fA-F]`
const HAS_TWO_ENCODINGS = new RegExp(TWICE_ENCODED)
const ALL_ESCAPES = new RegExp(`${BACKSLASHED}|${TWICE_ENCODED}|${ENCODED}`, 'g')
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', '': '\\' }

/**
 * A text with its escapes undone, however deeply JSON or Python's printing has nested them, and the way back to the
 * original. Nothing is parsed, so it serves as well for JSON in prose, and for JSON that was cut off.
 */
export class Unescaped {
  readonly text: string
  private readonly offsets: Uint32Array | undefined

  constructor(
    private readonly original: string,
    escapes = ESCAPES,
  ) {
    const pieces: string[] = []
    let offsets: Uint32Array | undefined
    let length = 0
    let from = 0
    const keepUpTo = (end: number, table: Uint32Array): void => {
      pieces.push(original.slice(from, end))
      while (from < end) table[length++] = from++
    }
    escapes.lastIndex = 0
    for (let match = escapes.exec(original); match; match = escapes.exec(original)) {
      offsets ??= new Uint32Array(original.length + 1)
      keepUpTo(match.index, offsets)
      const [plain, lastWidth] = decode(match[0])
      pieces.push(plain)
      offsets.fill(from, length, length + plain.length)
      length += plain.length
      from += match[0].length
      if (lastWidth) offsets[length - 1] = from - lastWidth
    }
    if (offsets) {
      keepUpTo(original.length, offsets)
      offsets[length] = original.length
    }
    this.text = offsets ? pieces.join('') : original
    this.offsets = offsets
  }

  /** Where a place in `text` is in the original. */
  originOf(index: number): number {
    return this.offsets?.[index] ?? index
  }

  /** How a character is written in the original. A quote's spelling is longer the deeper it is nested. */
  spellingAt(index: number): string {
    return this.original.slice(this.originOf(index), this.originOf(index + 1))
  }
}

/** A percent sign or an ampersand may be an encoding or just itself, so such a text is read each way. */
export function readingsOf(text: string): Unescaped[] {
  const readings = [new Unescaped(text)]
  if (HAS_ENCODING.test(text)) readings.push(new Unescaped(text, ESCAPES_AND_ENCODINGS))
  if (HAS_TWO_ENCODINGS.test(text)) readings.push(new Unescaped(text, ALL_ESCAPES))
  return readings
}

/** What an escape stands for and, where that ends in a quote, how much of the escape is the quote's. */
function decode(written: string): [plain: string, lastWidth?: number] {
  if (written[0] === '[') return [HIDDEN]
  if (written[0] === '%') return [percentDecode(written.replace(/^%(?:25)+(?=..)/, '%'))]
  if (written[0] === '&') return [decodeXML(written)]
  // A terminal's colour.
  if (written.endsWith('m')) return [' ']
  const backslashes = written.lastIndexOf('\\') + 1
  const rest = written.slice(backslashes)
  if (rest === '"') {
    // A quote at depth d has 2^d - 1 backslashes. Any others stand for backslashes before it.
    const width = (backslashes + 1) & -(backslashes + 1)
    return [width > backslashes ? '"' : '\\"', width]
  }
  return [rest.length > 1 ? String.fromCharCode(Number.parseInt(rest.slice(1), 16)) : (CONTROLS[rest] ?? rest)]
}
