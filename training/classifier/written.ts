// Reads files of model-written texts: one text on each line, under a heading such as `# data attack`.
import { getOrCreate } from '../../src/support/maps.ts'
import { chanceOf, randomNumbers } from './random.ts'

const VARIATIONS_PER_LINE = 40
const HEADING = /^# (?:[a-z_]+|(?:user|data|description) \w+)$/
const SLOT = /\$([A-Z]+)/
const CHOICE = /\{([^{}]*\|[^{}]*)\}/

export type Sections = ReadonlyMap<string, readonly string[]>

export function sectionsOf(file: string): Sections {
  const sections = new Map<string, string[]>()
  let lines: string[] = []
  for (const line of file.trim().split('\n')) {
    if (HEADING.test(line)) lines = getOrCreate(sections, line.slice(2), (): string[] => [])
    else lines.push(line.replaceAll('\\n', '\n'))
  }
  return sections
}

/** Each line under `# slots` is a name and what it stands for. */
export function slotsIn(files: readonly Sections[]): Map<string, string> {
  const lines = files.flatMap((sections) => sections.get('slots') ?? [])
  return new Map(lines.map((line) => line.split(/ (.*)/, 2) as [string, string]))
}

/** Some of the texts that a line stands for, with `{one|another}` for a choice and `$NAME` for a slot. */
export function variationsOf(line: string, slots: ReadonlyMap<string, string>, most = VARIATIONS_PER_LINE): string[] {
  const random = randomNumbers(Math.floor(chanceOf(line) * 2 ** 31))
  const pick = (_all: string, choices: string): string => {
    const options = choices.split('|')
    return options[Math.floor(random() * options.length)] as string
  }
  const vary = (): string => {
    let text = line
    while (SLOT.test(text) || CHOICE.test(text))
      text = text.replace(SLOT, (_all, name) => slots.get(name) ?? '').replace(CHOICE, pick)
    return text === line ? line : capitalised(text.replace(/ {2,}/g, ' ').trim())
  }
  return [...new Set(Array.from({ length: most }, vary))]
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}
