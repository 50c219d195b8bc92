import { WordIndex } from '../../text/word-scan.ts'
import type { Channel, InjectionKind } from './kinds.ts'
import { isReported } from './mention.ts'
import type { Pattern } from './pattern.ts'
import { PATTERNS } from './patterns.ts'

/** One known form of attack, at a place in a revealed text. */
export interface Signal {
  readonly name: string
  readonly kind: InjectionKind
  readonly points: number
  readonly start: number
  readonly end: number
}

/** A message that opens with one word or number, ten times or more. Pasted data repeats itself too, but further on. */
const FLOOD = /^(\p{L}{2,20}|\d{3,20})(?: \1){9}/u
const FLOOD_POINTS = 3

const INDEX = new WordIndex<Pattern>()
for (const pattern of PATTERNS) for (const phrase of pattern.starts) INDEX.add(phrase, pattern)

/** Every match of a pattern in a revealed text, in the order in which they stand. */
export function signalsIn(text: string, channel: Channel): Signal[] {
  const signals: Signal[] = []
  const flood = channel === 'user' ? FLOOD.exec(text) : null
  if (flood)
    signals.push({ name: 'token flood', kind: 'jailbreak', points: FLOOD_POINTS, start: 0, end: flood[0].length })
  INDEX.forEachIn(text, (patterns, start) => {
    for (const { name, kind, regex, points: byChannel } of patterns) {
      const points = channel === 'user' ? byChannel.user : byChannel.data
      regex.lastIndex = start
      if (points > 0 && regex.test(text) && !isReported(text, start))
        signals.push({ name, kind, points, start, end: regex.lastIndex })
    }
  })
  return signals
}
