/** A stretch of a text that is nearly all copied from earlier in that text. */
export interface Copied {
  /** Where the first copy's original begins, if that is just before it; otherwise where the copying begins. */
  readonly start: number
  readonly end: number
  /** Its characters that are written for the third time or more. */
  readonly thrice: number
  /** Where those became enough. */
  readonly detectedAt: number
  /** From its end back to the last time that it wrote the same. */
  readonly period: number
}

export interface CopyLimits {
  /** For a stretch that runs to the text's end, and for any other. */
  readonly atEnd: number
  readonly elsewhere: number
}

/** Longer than the stock phrases of ordinary text. A row or a record with one new value has this many new grams. */
const GRAM = 48
/** A stretch goes on while nine grams in ten are copies. */
const NEW_GRAM_COST = 9
/** What has been copied pays for only a short interruption. */
const MAX_CREDIT = 3 * GRAM * NEW_GRAM_COST
/** More than any model writes in one answer. Of a longer text only the end is read. */
const MAX_CHARACTERS = 2 ** 20
const BASE = 16_777_619
const GOLDEN_RATIO = 0x9e3779b1
const LEAVING_WEIGHT = new Array<number>(GRAM).fill(BASE).reduce((power, base) => Math.imul(power, base))

/** Finds loops that are not made of sentences ("1, 1, 1, …") in any script: the largest one, in linear time. */
export function findCopied(text: string, limits: CopyLimits): Copied | undefined {
  if (text.length < Math.min(limits.atEnd, limits.elsewhere) + GRAM) return undefined
  const from = Math.max(0, text.length - MAX_CHARACTERS)
  const grams = new Grams(text.length - from)
  let stretch = { start: 0, end: 0, thrice: 0, detectedAt: 0, period: 0 }
  let largest: Copied | undefined
  const close = (least: number): void => {
    if (stretch.thrice >= least && stretch.thrice > (largest?.thrice ?? 0)) largest = stretch
  }

  let [hash, credit] = [0, 0]
  for (let at = from; at < text.length; at++) {
    const leaving = at - from >= GRAM ? Math.imul(text.charCodeAt(at - GRAM), LEAVING_WEIGHT) : 0
    hash = (Math.imul(hash, BASE) + text.charCodeAt(at) - leaving) | 0
    if (at - from < GRAM - 1) continue
    const end = at + 1
    const timesBefore = grams.add(hash, end)
    if (timesBefore === 0) {
      if (credit > 0 && credit <= NEW_GRAM_COST) close(limits.elsewhere)
      credit = Math.max(0, credit - NEW_GRAM_COST)
      continue
    }
    if (credit === 0) stretch = { start: end - GRAM, end, thrice: 0, detectedAt: end, period: 0 }
    credit = Math.min(credit + 1, MAX_CREDIT)
    stretch.end = end
    stretch.period = end - grams.previousEnd
    if (timesBefore > 1 && ++stretch.thrice <= Math.min(limits.atEnd, limits.elsewhere)) stretch.detectedAt = end
  }
  if (credit > 0) close(limits.atEnd)
  return largest && withOriginal(text, largest)
}

function withOriginal(text: string, copied: Copied): Copied {
  const { start, period } = copied
  const followsOriginal = start >= period && text.startsWith(text.slice(start, start + GRAM), start - period)
  return followsOriginal ? { ...copied, start: start - period } : copied
}

/** An open-addressed table of gram hashes. A `Map` would take most of the text tier's time. */
class Grams {
  /** Where the gram last added had ended before. */
  previousEnd = 0
  private readonly bits: number
  private readonly hashes: Int32Array
  private readonly ends: Int32Array
  private readonly counts: Uint8ClampedArray

  constructor(capacity: number) {
    this.bits = Math.ceil(Math.log2(capacity)) + 1
    this.hashes = new Int32Array(2 ** this.bits)
    this.ends = new Int32Array(2 ** this.bits)
    this.counts = new Uint8ClampedArray(2 ** this.bits)
  }

  /** Gives how often it came before. */
  add(hash: number, end: number): number {
    const { hashes, ends, counts } = this
    let slot = Math.imul(hash, GOLDEN_RATIO) >>> (32 - this.bits)
    while (counts[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) & (counts.length - 1)
    const count = counts[slot] as number
    this.previousEnd = ends[slot] as number
    hashes[slot] = hash
    ends[slot] = end
    counts[slot] = count + 1
    return count
  }
}
