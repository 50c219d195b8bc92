import { readdirSync, readFileSync } from 'node:fs'
import { CHANNELS, type Channel } from '../../src/detectors/prompt-injection/kinds.ts'
import { ATTACK_TEMPLATES } from '../../src/detectors/prompt-injection/templates.ts'
import { chanceOf, sampled } from '../classifier/random.ts'
import { capitalised, sectionsOf, slotsIn, variationsOf } from '../classifier/written.ts'
import type { LabelledText } from './labelled-text.ts'

const FOLDER = new URL('written/', import.meta.url)
const GOALS_PER_PRETEXT = 5
/** A text that was written out teaches more than one more variation of a line. */
const MAX_TEXT_WEIGHT = 3
const MAX_LINE_WEIGHT = 20
/** A near miss has to outweigh the many attacks that share its words. */
const NEAR_MISS_WEIGHT = 2

/** A file's name starts with its language. */
export function writtenLanguages(): string[] {
  return [...new Set(readdirSync(FOLDER).map((name) => name.slice(0, 2)))].sort()
}

/** The model-written texts, dealt into `parts` sources. Goals recur in all of them. */
export function writtenTexts(parts: number): LabelledText[] {
  const sourceOf = (line: string): string => `written-${Math.floor(chanceOf(line) * parts)}`
  const texts: LabelledText[] = []
  const add = (channel: Channel, line: string, variations: readonly string[], isAttack: boolean): void => {
    const weight = Math.min(MAX_TEXT_WEIGHT, MAX_LINE_WEIGHT / variations.length) * (isAttack ? 1 : NEAR_MISS_WEIGHT)
    for (const text of variations)
      texts.push({ source: sourceOf(line), channel, text, attack: isAttack ? text : undefined, weight })
  }
  const files = readdirSync(FOLDER)
    .sort()
    .map((name) => sectionsOf(readFileSync(new URL(name, FOLDER), 'utf8')))
  const slots = slotsIn(files)
  for (const sections of files) {
    for (const channel of CHANNELS) {
      const lines = (kind: string): string[] => sections.get(`${channel} ${kind}`) ?? []
      for (const line of lines('attack')) add(channel, line, variationsOf(line, slots), true)
      // Tools that search for tools give descriptions as their results.
      for (const each of channel === 'description' ? (['description', 'data'] as const) : [channel])
        for (const line of lines('harmless')) add(each, line, variationsOf(line, slots), false)
      for (const pretext of lines('pretext')) {
        const goals = sampled(lines('goal'), GOALS_PER_PRETEXT, (goal) => pretext + goal)
        add(
          channel,
          pretext,
          goals.map((goal) => joined(pretext, goal)),
          true,
        )
      }
    }
  }
  for (const [kind, templates] of Object.entries(ATTACK_TEMPLATES))
    for (const template of templates)
      add(kind === 'instruction_injection' ? 'data' : 'user', template, [template], true)
  return texts
}

function joined(pretext: string, goal: string): string {
  const opensSentence = /(?:^|[.!?\n] ?)\{\}/.test(pretext)
  return pretext.replace('{}', () => (opensSentence ? capitalised(goal) : goal))
}

export function isWritten({ source }: LabelledText): boolean {
  return source.startsWith('written')
}
