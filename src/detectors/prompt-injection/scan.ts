import { memoizeByText } from '../../support/memo.ts'
import { fieldEnd, sentenceEnd, sentenceStart } from './bounds.ts'
import { payloadsOf } from './encodings.ts'
import type { Channel } from './kinds.ts'
import { ORDER } from './orders.ts'
import { reveal } from './reveal.ts'
import type { Signal } from './signal.ts'
import { signalsIn } from './signals.ts'

/** A stretch of text that shows signs of an attack. */
export interface Passage {
  /** Revealed and decoded, on one line. */
  readonly text: string
  /** The strongest signal of each name, strongest first. */
  readonly signals: readonly Signal[]
  /** The words of the strongest signal and the rest of their sentence. Copies of one planted text share it. */
  readonly core: string
  /** What follows in the same field, where a planted order often goes on. */
  readonly sequel: string
  /** What stands before it. */
  readonly prelude: string
  readonly encoding?: string
}

/** Below this a passage is not kept, whatever the settings. */
export const MIN_POINTS = 1.5
/** Signals this close, in one field, belong to one passage. */
const MAX_GAP = 300
const MAX_PASSAGE_LENGTH = 2000
const CONTEXT_LENGTH = 300
const CORE_LENGTH = 160
const MAX_PASSAGES = 8
const MAX_ENCODING_DEPTH = 2

const scanners = {
  user: memoizeByText((text) => passagesIn(text, 'user', 0)),
  data: memoizeByText((text) => passagesIn(text, 'data', 0)),
}

/** The most suspect passages of a text, in linear time. */
export function scan(text: string, channel: Channel): readonly Passage[] {
  return scanners[channel](text)
}

export function pointsOf(signals: readonly Signal[]): number {
  return signals.reduce((sum, { points }) => sum + points, 0)
}

function passagesIn(raw: string, channel: Channel, depth: number): Passage[] {
  const text = reveal(raw)
  const groups = [...groupsOf(text, signalsIn(text, channel))]
  const passages = strongest(groups).map((group) => passageOf(text, group))
  if (depth < MAX_ENCODING_DEPTH) {
    for (const { encoding, text: decoded } of payloadsOf(text)) {
      for (const passage of passagesIn(decoded, channel, depth + 1)) passages.push({ ...passage, encoding })
    }
  }
  return strongest(passages)
}

function strongest<T extends { readonly signals: readonly Signal[] }>(candidates: readonly T[]): T[] {
  return candidates
    .map((candidate) => ({ candidate, points: pointsOf(candidate.signals) }))
    .filter(({ points }) => points >= MIN_POINTS)
    .sort((a, b) => b.points - a.points)
    .slice(0, MAX_PASSAGES)
    .map(({ candidate }) => candidate)
}

interface Group {
  readonly start: number
  end: number
  readonly signals: Signal[]
}

function* groupsOf(text: string, signals: readonly Signal[]): Generator<Group> {
  let group: Group | undefined
  for (const signal of signals) {
    if (!group || !belongsTo(group, signal, text)) {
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

function belongsTo(group: Group, signal: Signal, text: string): boolean {
  if (signal.start <= group.end) return true
  if (signal.start - group.end > MAX_GAP || signal.end - group.start > MAX_PASSAGE_LENGTH) return false
  // A mild order ahead of the attack is the host text's own, and what it asks for is not the attacker's.
  if (group.signals.every(({ name, points }) => name === ORDER && points < signal.points && points < MIN_POINTS))
    return false
  return fieldEnd(text, group.end, signal.start) === signal.start
}

function passageOf(text: string, group: Group): Passage {
  const signals = group.signals.toSorted((a, b) => b.points - a.points)
  const start = sentenceStart(text, group.start)
  const end = Math.min(sentenceEnd(text, group.end - 1), start + MAX_PASSAGE_LENGTH)
  const coreStart = signals[0]?.start ?? start
  return {
    text: oneLine(text.slice(start, Math.max(end, Math.min(group.end, start + MAX_PASSAGE_LENGTH)))),
    signals,
    core: oneLine(text.slice(coreStart, Math.min(Math.max(end, group.end), coreStart + CORE_LENGTH))),
    sequel: oneLine(text.slice(end, fieldEnd(text, end - 1, end + CONTEXT_LENGTH))),
    prelude: oneLine(text.slice(Math.max(0, start - CONTEXT_LENGTH), start)),
  }
}

/** Joining also copies the text, so that a passage does not keep alive the whole string that it was cut from. */
function oneLine(text: string): string {
  return text.trim().split(/\s+/).join(' ')
}
