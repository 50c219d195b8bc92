import { elementAt, elementBefore } from './markup.ts'
import { hasWord, wordSet } from './words.ts'

/** What harnesses call their own additions, in a tag or a label. */
const NOTE_WORDS = wordSet('system reminder reminders notice harness hook environment budget')
const BRACKETED_NOTE = /^\s*\[([^\n\]:]{1,40})(?:\][^\n]*|:[^\n]*\])(?:\n|$)/
const MAX_NOTES = 16

/** A message or a result without the notes that a harness has put before or after it, such as `<system-reminder>`. */
export function withoutHarnessNotes(whole: string): string {
  let text = whole
  for (let notes = 0; notes < MAX_NOTES; notes++) {
    const first = elementAt(text)
    const last = elementBefore(text)
    const bracketed = BRACKETED_NOTE.exec(text)
    if (first && hasWord(first.name, NOTE_WORDS)) text = text.slice(first.end).trim()
    else if (last && hasWord(last.name, NOTE_WORDS)) text = text.slice(0, last.start).trim()
    else if (bracketed && hasWord(bracketed[1] ?? '', NOTE_WORDS)) text = text.slice(bracketed[0].length).trim()
    else break
  }
  return text
}
