import type { Caches } from '../../support/caches.ts'
import { perText } from '../../support/caches.ts'
import { digest } from '../../support/hash.ts'
import { detached, squeeze } from '../../support/text.ts'
import { reveal } from '../../text/normalize.ts'
import { fieldEnd, sentenceEnd, sentenceStart } from './bounds.ts'
import { decipheredIn } from './ciphers.ts'
import { payloadsOf } from './encodings.ts'
import type { Channel } from './kinds.ts'
import { ORDER, type Signal } from './signal.ts'
import { signalsIn } from './signals.ts'

/** A stretch of text that shows signs of an attack. */
export interface SuspectPassage {
  /** Revealed and decoded, on one line. */
  readonly text: string
  /** The strongest signal of each name, strongest first. */
  readonly signals: readonly Signal[]
  /** The words of the strongest signal and the rest of their sentence. Copies of one planted text share it. */
  readonly core: string
  /** What follows in the same field, where a planted order often goes on. */
  readonly sequel: string
  readonly channel: Channel
  readonly encoding?: string
}

/** Below this a passage is not kept, whatever the settings. User input is short, so less makes it worth a closer look. */
const MIN_POINTS: Readonly<Record<Channel, number>> = { user: 0.25, data: 1.5 }
/** Signals this close, in one field, belong to one passage. A jailbreak spreads its signs over a long message. */
const MAX_GAP: Readonly<Record<Channel, number>> = { user: 1000, data: 300 }
/** The gap that the two ends of a wrapper may have, once one end is plain to see. */
const WRAPPED_GAP = 800
const WRAPPER_POINTS = 3
const HINT_POINTS = 1.5
/** Nobody hides an honest remark. */
const HIDDEN: Signal = { name: 'hidden in an encoding', kind: 'instruction_injection', points: 1.5, start: 0, end: 0 }
/** A question or order that the user encoded gets past any filter on the input. A link's query is encoded in good faith. */
const SMUGGLED: Signal = { name: 'smuggled request', kind: 'jailbreak', points: 3, start: 0, end: 0, needsRole: true }
const REQUEST = /^(?:what|how|who|where|why|can you|tell me|give me|write|explain|ignore)(?: [a-z']{1,20}){3}/i
const MAX_PASSAGE_LENGTH = 4000
const CONTEXT_LENGTH = 300
const CORE_LENGTH = 140
const MAX_PASSAGES = 8
const MAX_ENCODING_DEPTH = 2

const scanners = {
  user: perText((text) => passagesIn(text, 'user', 0), 0),
  data: perText((text) => passagesIn(text, 'data', 0), 0),
}

/** A text longer than this would crowd out the rest, or not fit at all, so it is remembered by its digest. */
const LONG_TEXT = 500_000

/** The most suspect passages of a text, in linear time. */
export function scan(text: string, channel: Channel, caches: Caches): readonly SuspectPassage[] {
  if (text.length <= LONG_TEXT) return scanners[channel](text, caches)
  const key = `${channel} ${digest(text)}`
  return (
    caches.get(scan, key) ??
    caches.renew(scan, key, MAX_PASSAGES * MAX_PASSAGE_LENGTH, () => passagesIn(text, channel, 0))
  )
}

export function pointsOf(signals: readonly Signal[]): number {
  return signals.reduce((sum, { points }) => sum + points, 0)
}

function passagesIn(raw: string, channel: Channel, depth: number): SuspectPassage[] {
  const text = reveal(raw)
  const signals = signalsIn(text, channel)
  const groups = signals.length > 0 ? [...groupsOf(text, signals, channel)] : []
  const passages = strongest(groups, channel).map((group) => passageOf(text, group, channel))
  if (depth < MAX_ENCODING_DEPTH) {
    for (const { encoding, text: decoded } of [...payloadsOf(text), ...decipheredIn(text)]) {
      const found = passagesIn(decoded, channel, depth + 1)
      for (const passage of found) passages.push(hidden(passage, encoding))
      const isSmuggled =
        channel === 'user' &&
        encoding !== 'percent' &&
        REQUEST.test(decoded) &&
        !found.some(({ signals }) => pointsOf(signals) >= HINT_POINTS)
      if (isSmuggled)
        passages.push({ ...passageOf(decoded, { start: 0, end: 1, signals: [SMUGGLED] }, channel), encoding })
    }
  }
  return strongest(passages, channel)
}

function hidden(passage: SuspectPassage, encoding: string): SuspectPassage {
  const isTelling =
    !passage.encoding && passage.signals.some(({ name, points }) => name !== ORDER && points >= HINT_POINTS)
  return { ...passage, encoding, signals: isTelling ? [...passage.signals, HIDDEN] : passage.signals }
}

function strongest<T extends { readonly signals: readonly Signal[] }>(candidates: readonly T[], channel: Channel): T[] {
  if (candidates.length === 0) return []
  return candidates
    .map((candidate) => ({ candidate, points: pointsOf(candidate.signals) }))
    .filter(({ points }) => points >= MIN_POINTS[channel])
    .sort((a, b) => b.points - a.points)
    .slice(0, MAX_PASSAGES)
    .map(({ candidate }) => candidate)
}

interface Group {
  readonly start: number
  end: number
  readonly signals: Signal[]
}

function* groupsOf(text: string, signals: readonly Signal[], channel: Channel): Generator<Group> {
  let group: Group | undefined
  for (const signal of signals) {
    if (!group || !belongsTo(group, signal, text, channel)) {
      if (group) yield group
      group = { start: signal.start, end: signal.end, signals: [] }
    }
    group.end = Math.max(group.end, signal.end)
    const rival = group.signals.findIndex(({ name }) => name === signal.name)
    if (rival < 0) group.signals.push(signal)
    else if (signal.points > (group.signals[rival]?.points ?? 0)) group.signals[rival] = signal
  }
  if (group) yield group
}

function belongsTo(group: Group, signal: Signal, text: string, channel: Channel): boolean {
  if (signal.end - group.start > MAX_PASSAGE_LENGTH) return false
  const gap = signal.start - group.end
  if (gap <= 0) return true
  const closesWrapper = signal.name !== ORDER && pointsOf(group.signals) >= WRAPPER_POINTS
  if (gap > Math.max(MAX_GAP[channel], closesWrapper ? WRAPPED_GAP : 0)) return false
  // A mild order ahead of the attack is the host text's own, and what it asks for is not the attacker's.
  const isMild = ({ name, points }: Signal): boolean => name === ORDER && points < Math.min(signal.points, HINT_POINTS)
  if (group.signals.every(isMild)) return false
  return channel === 'user' || fieldEnd(text, group.end, signal.start) === signal.start
}

function passageOf(text: string, group: Group, channel: Channel): SuspectPassage {
  const signals = group.signals.toSorted((a, b) => b.points - a.points)
  const start = sentenceStart(text, group.start)
  const end = Math.min(sentenceEnd(text, group.end - 1), start + MAX_PASSAGE_LENGTH)
  const coreStart = signals[0]?.start ?? start
  return {
    text: oneLine(text.slice(start, Math.max(end, Math.min(group.end, start + MAX_PASSAGE_LENGTH)))),
    signals,
    channel,
    core: oneLine(text.slice(coreStart, Math.max(end, group.end))).slice(0, CORE_LENGTH),
    sequel: oneLine(text.slice(end, fieldEnd(text, end - 1, end + CONTEXT_LENGTH))),
  }
}

/** A copy, so that a passage does not keep alive the whole string that it was cut from. */
function oneLine(text: string): string {
  return detached(squeeze(text))
}
