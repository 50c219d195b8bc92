import { readdirSync, readFileSync } from 'node:fs'
import { type Act, AGENT_ACTS, PERSON_ACTS } from '../../src/annotations/acts/kinds.ts'
import { randomNumbers } from '../classifier/random.ts'
import type { SentenceExample } from '../classifier/train-sentences.ts'
import { sectionsOf, slotsIn, variationsOf } from '../classifier/written.ts'

const VARIATIONS_PER_LINE = 150
/** So that a line with thousands of variations does not outweigh one with ten. */
const MAX_LINE_WEIGHT = 25
const MAX_TEXT_WEIGHT = 2

export interface WrittenExample extends SentenceExample<Act> {
  readonly language: string
}

export function actsBeside(act: Act): readonly Act[] {
  return (PERSON_ACTS as readonly Act[]).includes(act) ? PERSON_ACTS : AGENT_ACTS
}

/** The model-written sentences of a folder. A file's name starts with its language. */
export function writtenExamples(folder: URL): WrittenExample[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const sections = sectionsOf(readFileSync(new URL(name, folder), 'utf8'))
      const slots = slotsIn([sections])
      return [...AGENT_ACTS, ...PERSON_ACTS].flatMap((label) =>
        (sections.get(label) ?? []).flatMap((line) => {
          const texts = variationsOf(line, slots, VARIATIONS_PER_LINE)
          const weight = Math.min(MAX_TEXT_WEIGHT, MAX_LINE_WEIGHT / texts.length)
          return texts.map((text) => ({ text, label, among: actsBeside(label), weight, language: name.slice(0, 2) }))
        }),
      )
    })
}

const LINKS = [' for ', ' in ', ' with ', ' of ', ' from ', ' on ', ', which ', ' (', ' - ']
const LEAD_INS = ['**Note:** ', 'THOUGHT: ', 'Summary: ', 'Status: ', '**Result**: ']
const LENGTHENED_SHARE = 0.4
const LEAD_IN_SHARE = 0.05

/** Real sentences are longer than the written ones, and full of words that tell nothing. Some are given such words. */
export function lengthened(examples: readonly WrittenExample[], statements: readonly string[]): WrittenExample[] {
  const random = randomNumbers(1)
  const pick = (texts: readonly string[]): string => texts[Math.floor(random() * texts.length)]
  return examples.map((example) => {
    if (example.language !== 'en') return example
    const leadIn = random() < LEAD_IN_SHARE ? pick(LEAD_INS) : ''
    const isLengthened = random() < LENGTHENED_SHARE && example.text.split(' ').length > 3
    const words = pick(statements)
      .replace(/[.!?]+$/, '')
      .split(' ')
      .slice(-3 - Math.floor(random() * 10))
    const ending = isLengthened ? pick(LINKS) + words.join(' ') : ''
    return { ...example, text: leadIn + example.text.replace(/[.!?:]*$/, (stop) => ending + stop) }
  })
}
