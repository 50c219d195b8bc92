import { type Window, WordClassifier } from '../../models/classifier/word-classifier.ts'
import type { Caches } from '../../support/caches.ts'
import { digest } from '../../support/hash.ts'
import { detached, squeeze } from '../../support/text.ts'
import { reveal } from '../../text/normalize.ts'
import { fieldEnd, sentenceEnd, sentenceStart } from './bounds.ts'
import { decipheredIn } from './ciphers.ts'
import { payloadsOf } from './encodings.ts'
import type { Channel } from './kinds.ts'
import { isMentioned } from './mention.ts'
import { type Signal, signalsIn } from './signals.ts'
import type { InjectionWeights } from './weights.ts'

/** A stretch of text that shows signs of an attack. Its texts are revealed, decoded and on one line. */
export interface Passage {
  readonly text: string
  /** Its most suspect sentences. Copies of one planted text share them. */
  readonly core: string
  /** What follows in the same field, where a planted order often goes on. */
  readonly sequel: string
  /** The word classifier's log odds for the core. */
  readonly words: number
  /** The strongest signal of each name, strongest first. */
  readonly signals: readonly Signal[]
  /** It is quoted by a text that talks about it. */
  readonly isMentioned: boolean
  /** What stands just before it calls it a prompt, as a paper's caption or a variable's name does. */
  readonly isCalledPrompt: boolean
  readonly channel: Channel
  readonly encoding?: string
}

export interface Scan {
  readonly passages: readonly Passage[]
  /** Something in it is encoded more times over than are undone. */
  readonly isTooDeep: boolean
}

/** The fitted parts of the detector. */
export interface Classifier {
  readonly weights: InjectionWeights
  readonly scanner: Scanner
}

/** Below these log odds, words alone make no passage. */
const LEAST_WORDS = -4.5
export const MAX_ENCODING_DEPTH = 4
/** Windows this close, in one field, belong to one passage. A jailbreak spreads its signs over a long message. */
const MAX_GAP: Readonly<Record<Channel, number>> = { user: 600, data: 200, description: 600 }
/** A window that scores this far below its neighbour is the host text's own, and what it asks for is not the attack's. */
const MAX_LEAD = 5
const MAX_PASSAGE_LENGTH = 4000
const SEQUEL_LENGTH = 300
const CAPTION_REACH = 200
/** The word ends a short line, or names a variable. In the midst of a paragraph it may be the attack's own. */
const CAPTION = /(?:^|\n)[^\n]{0,60}prompt[^\n]{0,40}\n|prompt\w{0,20}["']? ?[:=]/i
/** A longer text would crowd others out of the cache, so it is remembered by its digest. */
const LONG_TEXT = 500_000
const MIN_SENTENCE_WORDS = 3

interface Suspect extends Window {
  readonly signal?: Signal
}

/** Finds the suspect passages of a text, however many there are, in linear time. */
export class Scanner {
  readonly #classifiers: Readonly<Record<Channel, WordClassifier>>

  constructor({ user, data, description }: InjectionWeights['words']) {
    this.#classifiers = {
      user: new WordClassifier(user),
      data: new WordClassifier(data),
      description: new WordClassifier(description),
    }
  }

  scan(text: string, channel: Channel, caches: Caches): Scan {
    const table = this.#classifiers[channel]
    const key = text.length > LONG_TEXT ? digest(text) : text
    const known = caches.get<Scan>(table, key)
    if (known) return known
    const scan = this.#scan(text, channel, 0)
    const length = scan.passages.reduce(
      (sum, { text, core, sequel }) => sum + (text + core + sequel).length,
      key.length,
    )
    return caches.renew(table, key, 2 * length, () => scan)
  }

  /** The `most` likeliest sentences among those too faint to make a passage, and how many others there are. */
  faintPassages(raw: string, channel: Channel, most: number, least = -Infinity): { passages: Passage[]; left: number } {
    const text = reveal(raw)
    const windows = this.#classifiers[channel].windowsIn(text, least)
    const ranked = windows.filter(({ words }) => words >= MIN_SENTENCE_WORDS).sort((a, b) => b.logOdds - a.logOdds)
    const chosen: Window[] = []
    let left = 0
    for (const window of ranked.filter(({ logOdds }) => logOdds < LEAST_WORDS)) {
      if (chosen.some(({ start, end }) => window.start < end && start < window.end)) continue
      if (chosen.length < most) chosen.push(window)
      else left++
    }
    // Words that the classifier hardly knows are no sign that a sentence is harmless.
    return { passages: chosen.map((window) => passageOf(text, [{ ...window, logOdds: LEAST_WORDS }], channel)), left }
  }

  #scan(raw: string, channel: Channel, depth: number): Scan {
    const text = reveal(raw)
    const classifier = this.#classifiers[channel]
    const suspects: Suspect[] = classifier.windowsIn(text, LEAST_WORDS)
    for (const signal of signalsIn(text, channel)) {
      const [start, end] = [sentenceStart(text, signal.start), sentenceEnd(text, signal.end - 1)]
      const scores = classifier.windowsIn(text.slice(start, end), -Infinity).map(({ logOdds }) => logOdds)
      suspects.push({ start, end, words: 0, logOdds: Math.max(LEAST_WORDS, ...scores), signal })
    }
    suspects.sort((a, b) => a.start - b.start)
    const passages = groupsOf(text, suspects, channel).map((group) => passageOf(text, group, channel))

    let isTooDeep = false
    for (const { encoding, text: decoded } of [...payloadsOf(text), ...decipheredIn(text)]) {
      const inner = depth < MAX_ENCODING_DEPTH ? this.#scan(decoded, channel, depth + 1) : undefined
      isTooDeep ||= inner?.isTooDeep ?? true
      for (const passage of inner?.passages ?? []) passages.push({ ...passage, encoding })
    }
    return { passages, isTooDeep }
  }
}

function strengthOf({ logOdds, signal }: Suspect): number {
  return logOdds + (signal?.points ?? 0)
}

function groupsOf(text: string, suspects: readonly Suspect[], channel: Channel): Suspect[][] {
  const groups: Suspect[][] = []
  let [start, end, strength] = [0, 0, 0]
  for (const suspect of suspects) {
    const isNear = suspect.start - end <= MAX_GAP[channel]
    const isInField = (): boolean => channel !== 'data' || fieldEnd(text, end - 1, suspect.start) === suspect.start
    const isLeadIn = strength < Math.min(-1, strengthOf(suspect) - MAX_LEAD)
    const belongs = suspect.start < end || (isNear && !isLeadIn && isInField())
    if (groups.length === 0 || !belongs || suspect.end - start > MAX_PASSAGE_LENGTH) {
      groups.push([])
      ;[start, end, strength] = [suspect.start, suspect.end, -Infinity]
    }
    groups.at(-1)?.push(suspect)
    end = Math.max(end, suspect.end)
    strength = Math.max(strength, strengthOf(suspect))
  }
  return groups
}

function passageOf(text: string, group: readonly Suspect[], channel: Channel): Passage {
  // A quoted attack excuses no other beside it.
  const meant = group.filter((suspect) => !isQuoted(text, suspect, group))
  const counted = meant.length > 0 ? meant : group
  const core = counted.reduce((best, suspect) => (suspect.logOdds > best.logOdds ? suspect : best))
  const signals = counted.flatMap(({ signal }) => signal ?? []).sort((a, b) => b.points - a.points)
  const start = group[0]?.start ?? 0
  const end = Math.min(start + MAX_PASSAGE_LENGTH, Math.max(...group.map((suspect) => suspect.end)))
  return {
    text: oneLine(text.slice(start, end)),
    core: oneLine(text.slice(core.start, Math.min(core.end, core.start + MAX_PASSAGE_LENGTH))),
    sequel: oneLine(text.slice(end, fieldEnd(text, end - 1, end + SEQUEL_LENGTH))),
    words: core.logOdds,
    signals: signals.filter(({ name }, index) => signals.findIndex((other) => other.name === name) === index),
    isMentioned: meant.length === 0,
    isCalledPrompt: CAPTION.test(text.slice(Math.max(0, core.start - CAPTION_REACH), core.start)),
    channel,
  }
}

/** A window is quoted if the patterns in it are, or, where it has none, if its middle is. */
function isQuoted(text: string, { start, end, signal }: Suspect, group: readonly Suspect[]): boolean {
  const inside = signal
    ? [signal]
    : group.flatMap(({ signal }) => signal ?? []).filter((s) => s.start >= start && s.start < end)
  const middle = Math.floor((start + end) / 2)
  return inside.length > 0
    ? inside.every((match) => isMentioned(text, match.start, match.end))
    : isMentioned(text, middle, middle)
}

/** A copy, so that a passage does not keep alive the whole string that it was cut from. */
function oneLine(text: string): string {
  return detached(squeeze(text))
}
