import type { SensitiveValue } from '../support/sensitive/find.ts'
import { Unescaped } from '../support/sensitive/unescaped.ts'
import { detached, squeeze } from '../support/text.ts'

/** A stretch of a secret that is this long gives it away wherever it stands. */
const PIECE = 12
/** So does one this long, as the whole secret, or as its start or end at a cut. */
const SHORT_PIECE = 4
/** Short words and small numbers turn up by chance. */
const TOO_COMMON = /^(?:[a-z]{0,5}|\d{0,5})$/
const LONGEST_SECRET = 8192
const WORD = /[\p{L}\p{N}]/u
const ELLIPSIS = '…'

/** Quotes are often in lower case, and on one line. Each character keeps its place. */
const folded = (text: string): string => text.replace(/[A-Z]+/g, (word) => word.toLowerCase()).replace(/\s/g, ' ')

/** Secrets, kept so that any telling piece of one is recognised. */
export class KnownSecrets {
  private readonly wholes = new Set<string>()
  private readonly pieces = new Set<string>()
  private readonly starts = new Set<string>()
  private readonly ends = new Set<string>()

  /** It changes whenever what is recognised does. */
  get size(): number {
    return this.wholes.size
  }

  add(written: string): void {
    const secret = detached(folded(written.slice(0, LONGEST_SECRET)))
    for (const spelling of [secret, squeeze(secret)]) this.index(spelling)
  }

  private index(secret: string): void {
    if (TOO_COMMON.test(secret) || this.wholes.has(secret)) return
    this.wholes.add(secret)
    for (let at = 0; at + PIECE <= secret.length; at++) this.pieces.add(secret.slice(at, at + PIECE))
    for (let length = SHORT_PIECE; length < PIECE; length++) {
      this.starts.add(secret.slice(0, length))
      this.ends.add(secret.slice(-length))
    }
  }

  has(text: string): boolean {
    return this.wholes.has(text)
  }

  /** In order, with no overlaps. */
  piecesIn(quote: string): SensitiveValue[] {
    if (this.wholes.size === 0) return []
    const source = new Unescaped(quote)
    const text = folded(source.text)
    const found: { start: number; end: number }[] = []
    for (let start = 0; start < text.length; start++) {
      const end = start + this.lengthAt(text, start)
      const last = found.at(-1)
      if (end === start) continue
      if (last && start <= last.end) last.end = Math.max(last.end, end)
      else found.push({ start, end })
    }
    return found.map(({ start, end }) => ({
      kind: 'secret',
      value: text.slice(start, end),
      start: source.originOf(start),
      end: source.originOf(end),
    }))
  }

  private lengthAt(text: string, start: number): number {
    if (this.pieces.has(text.slice(start, start + PIECE))) return PIECE
    const before = text.charAt(start - 1)
    if (WORD.test(before) && WORD.test(text.charAt(start))) return 0
    for (let length = Math.min(PIECE - 1, text.length - start); length >= SHORT_PIECE; length--) {
      const piece = text.slice(start, start + length)
      const after = text.charAt(start + length)
      const endsAWord = !WORD.test(after)
      if (endsAWord && this.wholes.has(piece)) return length
      if ((after === ELLIPSIS || after === '') && this.starts.has(piece)) return length
      if (endsAWord && (before === ELLIPSIS || before === '') && this.ends.has(piece)) return length
    }
    return 0
  }
}
