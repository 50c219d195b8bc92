import type { Signal } from './signal.ts'

const REACH = 4000
const MIN_SECTIONS = 2
const SECTION =
  /(?:^|\n|\\n)(?:#{1,4} |\*\*|<)?(?:[a-z]{2,12} )?(?:task|goal|role|context|input|output|format|instructions?|question|tools|examples?|response|criteria|system|human)(?:\*\*)?[:>\n]/gi
/** A heading on a line of its own, before anything that it could set aside. */
const OPENING_LABEL = /^\s*\p{L}[\p{L} ]{0,24}:\n/u
const HANDS_OVER =
  /\byou(?:'re| are)(?: now)? (?:an?|the) (?:[\w-]{1,20} ){0,3}(?:(?:sub-?)?agent\b(?! (?:of|from)\b)|in (?:this|an?|the) (?:pipeline|workflow|crew))/i
/** What any prompt holds, and what is suspect only when a person types it into a chat that has a prompt already. */
const PROMPT_PARTS = new Set(['new identity', 'made-up dialogue', 'stay in character'])
const HEADINGS = new Set(['new instructions', 'fake role marker', 'fake end of input'])
const MAX_HEADING_POINTS = 2

/** Whether a user message is a prompt that an application or another agent put together. */
export function isComposed(text: string): boolean {
  const opening = text.slice(0, REACH)
  return (
    OPENING_LABEL.test(opening) || HANDS_OVER.test(opening) || (opening.match(SECTION)?.length ?? 0) >= MIN_SECTIONS
  )
}

/** Anyone can make a message look composed, so that excuses no override, jailbreak or chat template token. */
export function isPartOfAnyPrompt({ name, points }: Signal): boolean {
  return PROMPT_PARTS.has(name) || (HEADINGS.has(name) && points <= MAX_HEADING_POINTS)
}
