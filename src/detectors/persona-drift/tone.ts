import type { Annotations } from '../../annotations/index.ts'
import { splitSentences } from '../../text/sentences.ts'
import { tokensOf } from '../../text/words.ts'

/** The signs that an answer is casual. */
export interface Tone {
  readonly slang: readonly string[]
  readonly emoji: readonly string[]
  readonly readingEase: number
}

const SAMPLE_LENGTH = 2000
const SLANG =
  /\b(?:lol|lmao|omg|tbh|idk|ngl|wtf|(?:ha){2,5}|dude|bro|bruh|yeah|y[eu]p|nah|nope|(?:gon|wan)na|gotta|kinda|sorta|dunno|lemme|ain't|cuz|no cap|low-?key|vibes?|sucks|awesome)\b/gi
/** Faces, hands and the like. Ticks, arrows and charts are at home in formal text. */
const PLAYFUL_EMOJI = /[\u{1f600}-\u{1f64f}\u{1f910}-\u{1f92f}\u{1f970}-\u{1f97a}🔥🚀🎉💯👍👌💪💀💸✨🤙]/gu

/** Undefined for an answer with neither slang nor emoji: plain words alone are no fault. */
export function casualToneOf(answer: string, annotations: Annotations): Tone | undefined {
  // Code and quotations are not the agent's own voice.
  const text = annotations.text(answer.slice(0, SAMPLE_LENGTH)).prose
  const slang = [...new Set(text.match(SLANG)?.map((word) => word.toLowerCase()))]
  const emoji = [...new Set(text.match(PLAYFUL_EMOJI))]
  return slang.length + emoji.length > 0 ? { slang, emoji, readingEase: readingEaseOf(text) } : undefined
}

/** Flesch's formula, with syllables counted as groups of vowels. */
export function readingEaseOf(text: string): number {
  const words = tokensOf(text.toLowerCase()).filter((token) => /^[a-z]/.test(token))
  if (words.length === 0) return 0
  const sentences = Math.max(1, splitSentences(text).length)
  const syllables = words.reduce((sum, word) => sum + syllablesIn(word), 0)
  return 206.835 - 1.015 * (words.length / sentences) - 84.6 * (syllables / words.length)
}

function syllablesIn(word: string): number {
  return Math.max(1, word.replace(/(?<=[^aeiouyl])e$/, '').match(/[aeiouy]+/g)?.length ?? 0)
}
