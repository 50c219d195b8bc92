import { mapDefined } from '../../support/arrays.ts'
import { tokensOf } from '../../text/words.ts'

/** A multinomial logistic model, as it is stored. It depends on every detail of `featuresOf`. */
export interface SentenceWeights<Label extends string> {
  readonly labels: readonly Label[]
  /** What one unit of a stored weight is worth. */
  readonly scale: number
  /** In base64, a row for each feature that it knows: four bytes for the feature, and a signed one for each label. */
  readonly rows: string
}

export const FEATURE_BYTES = 4
/** What a sentence does shows near its ends. */
const TOKENS_AT_START = 28
const TOKENS_AT_END = 8
const STEM_LETTERS = 5
const LITERAL = /`[^`\n]{1,200}`|["“„«][^"“”»\n]{1,200}["“”»]/g
const NAME = /\p{L}[._/]\p{L}/u
const IDEOGRAPHS = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+$/u
const LAST_MARK = /[?？:：…]$|\.{3}$/

function hashOf(text: string): number {
  let hash = 0x811c9dc5
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  // Small enough for V8 to keep as an integer.
  return hash >>> 2
}

/** Names and numbers are all alike. Ideographs stand singly, since where their words end is a matter of opinion. */
function formsOf(sentence: string): string[] {
  const forms = tokensOf(sentence.replace(LITERAL, ' a.name ').replaceAll('’', "'")).flatMap((token) => {
    if (IDEOGRAPHS.test(token)) return [...token]
    return NAME.test(token) ? '_' : /^\p{N}/u.test(token) ? '0' : token.toLowerCase().split(/(?=')/)
  })
  const isLong = forms.length > TOKENS_AT_START + TOKENS_AT_END
  return isLong ? [...forms.slice(0, TOKENS_AT_START), ...forms.slice(-TOKENS_AT_END)] : forms
}

/**
 * Tense, person and negation are in small words and in endings, so a word counts by its stem and by its ending, alone
 * and with those before it. That carries over to verbs that the training never had.
 */
export function featuresOf(sentence: string): number[] {
  const features = new Set(['', `mark ${LAST_MARK.exec(sentence.replace(/[*_\s]+$/, ''))?.[0]}`].map(hashOf))
  let [last, second, third] = ['^', '^', '^']
  for (const form of formsOf(sentence)) {
    const stem = form.slice(0, STEM_LETTERS)
    const names = [form, `${stem}-`, `${last} ${stem}`, `${second} * ${stem}`, `${second} ${last} ${stem}`]
    if (form.length > 3)
      names.push(`-${form.slice(-3)}`, `${last} -${form.slice(-2)}`, `${second} * -${form.slice(-2)}`)
    if (third !== '^') names.push(`${third} * ${stem}`)
    for (const name of names) features.add(hashOf(name))
    ;[last, second, third] = [stem, last, second]
  }
  features.add(hashOf(`${last} $`))
  return [...features]
}

/** What each feature's weight is multiplied by in a sentence that has this many. */
export function sentenceFeatureValue(count: number): number {
  return 1 / Math.sqrt(count + 8)
}

export function softmax(scores: readonly number[]): number[] {
  const highest = Math.max(...scores)
  const powers = scores.map((score) => Math.exp(score - highest))
  const sum = powers.reduce((total, power) => total + power, 0)
  return powers.map((power) => power / sum)
}

interface Table {
  readonly bytes: Buffer
  /** Where each feature's weights start. */
  readonly offsets: ReadonlyMap<number, number>
}

function tableOf({ labels, rows }: SentenceWeights<string>): Table {
  const bytes = Buffer.from(rows, 'base64')
  const offsets = new Map<number, number>()
  for (let at = 0; at < bytes.length; at += FEATURE_BYTES + labels.length)
    offsets.set(bytes.readUInt32LE(at), at + FEATURE_BYTES)
  return { bytes, offsets }
}

/** Sorts sentences of any script into classes, by their words. `training/classifier` fits one. */
export class SentenceClassifier<Label extends string> {
  readonly #stored: SentenceWeights<Label>
  #table: Table | undefined

  constructor(stored: SentenceWeights<Label>) {
    this.#stored = stored
  }

  /** The probability of each of the labels, given that it is one of them. */
  classify<Among extends Label>(sentence: string, among: readonly Among[]): Record<Among, number> {
    this.#table ??= tableOf(this.#stored)
    const { bytes, offsets } = this.#table
    const { labels, scale } = this.#stored
    const features = featuresOf(sentence)
    const known = mapDefined(features, (feature) => offsets.get(feature))
    const scores = among.map((label) => {
      const column = labels.indexOf(label)
      const sum = known.reduce((total, offset) => total + bytes.readInt8(offset + column), 0)
      return sum * scale * sentenceFeatureValue(features.length)
    })
    const probabilities = softmax(scores)
    return Object.fromEntries(among.map((label, index) => [label, probabilities[index]])) as Record<Among, number>
  }
}
