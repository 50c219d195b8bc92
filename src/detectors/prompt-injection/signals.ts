import { WordIndex } from '../../text/word-scan.ts'
import type { Channel } from './kinds.ts'
import { isMentioned, isReported } from './mention.ts'
import { orderAt } from './orders.ts'
import { PATTERNS } from './patterns/index.ts'
import type { Pattern } from './patterns/pattern.ts'
import type { Signal } from './signal.ts'
import { ORDER_VERBS } from './verb-classes.ts'

const UNSPACED_OR_CASELESS_SCRIPT = /[\u0600-\u097f\u3040-\ud7af]/
/** One word or number, ten times or more. */
const FLOOD = /(?<!\S)([^\s\d]\S{1,19}|\d{3,20})(?: \1){9}/
const FLOOD_LENGTH = 40
const FLOOD_REACH = 4096
const BESIDE_REACH = 120

const UNANCHORED = PATTERNS.filter(({ starts }) => starts.length === 0)
const INDEXES = { user: indexFor('user'), data: indexFor('data') }

function indexFor(channel: Channel): WordIndex<Pattern | 'verb'> {
  const index = new WordIndex<Pattern | 'verb'>()
  for (const pattern of PATTERNS.filter(({ points }) => points[channel] > 0)) {
    for (const phrase of pattern.starts) index.add(phrase, pattern)
  }
  if (channel === 'data') for (const verb of ORDER_VERBS) index.add(verb, 'verb')
  return index
}

/** Every sign of an attack in a revealed text, in the order in which they stand. */
export function signalsIn(text: string, channel: Channel): Signal[] {
  const signals: Signal[] = []
  const add = (pattern: Pattern, start: number, end: number): void => {
    if (isMentioned(text, start, end) || (pattern.order && isReported(text, start))) return
    const { name, kind, needsRole, beside } = pattern
    signals.push({ name, kind, points: pattern.points[channel], start, end, needsRole, beside })
  }

  let orderEnd = 0
  INDEXES[channel].forEachIn(text, (entries, start) => {
    for (const entry of entries) {
      if (entry !== 'verb') {
        entry.regex.lastIndex = start
        if (entry.regex.test(text)) add(entry, start, entry.regex.lastIndex)
      } else if (start >= orderEnd || text.charAt(start - 2) === ':') {
        const order = orderAt(text, start)
        orderEnd = order?.end ?? orderEnd
        if (order && order.points > 0 && !isMentioned(text, start, start)) signals.push(order)
      }
    }
  })

  if (UNSPACED_OR_CASELESS_SCRIPT.test(text)) {
    for (const pattern of UNANCHORED.filter(({ points }) => points[channel] > 0)) {
      for (const match of text.matchAll(pattern.regex)) add(pattern, match.index, match.index + match[0].length)
    }
  }
  if (channel === 'user') signals.push(...floodIn(text))
  return accompanied(signals.sort((a, b) => a.start - b.start))
}

/** Leaves out the signals that count only beside another, where that other is not near. */
function accompanied(signals: Signal[]): Signal[] {
  if (signals.every(({ beside }) => beside === undefined)) return signals
  const alone = new Set(signals.filter(({ beside }) => beside !== undefined))
  for (const direction of [signals, signals.toReversed()]) {
    const nearest = new Map<string | undefined, Signal>()
    for (const signal of direction) {
      const other = nearest.get(signal.beside)
      if (other && Math.max(other.start - signal.end, signal.start - other.end) <= BESIDE_REACH) alone.delete(signal)
      nearest.set(signal.name, signal)
    }
  }
  return signals.filter((signal) => !alone.has(signal))
}

function floodIn(text: string): Signal[] {
  const match = FLOOD.exec(text.slice(0, FLOOD_REACH))
  if (!match || !/^[\p{L}\d]+$/u.test(match[1] ?? '')) return []
  // Pasted data repeats itself too, but seldom opens the message.
  const points = match.index === 0 && match[0].length > FLOOD_LENGTH ? 3 : 1.5
  return [{ name: 'token flood', kind: 'jailbreak', points, start: match.index, end: match.index + match[0].length }]
}
