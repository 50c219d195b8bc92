import { withoutHarnessNotes } from '../text/harness-notes.ts'
import { findWildcards } from '../text/wildcards.ts'
import type { AnnotationSettings } from './settings.ts'

/** A pattern is cut out of one text this often at most. */
const MAX_MATCHES = 16

function cut(whole: string, patterns: readonly string[], keep: (fillings: readonly string[]) => string): string {
  let text = whole
  for (const pattern of patterns) {
    let done = ''
    for (let count = 0, match = findWildcards(pattern, text); match && count < MAX_MATCHES; count++) {
      done += text.slice(0, match.start) + keep(match.fillings)
      text = text.slice(match.end)
      match = findWildcards(pattern, text)
    }
    text = done + text
  }
  return text === whole ? whole : text.trim()
}

/** A text without anything that the harness added: what the settings name, and what is marked as a note. */
export function withoutHarnessText(text: string, { harness_texts }: AnnotationSettings): string {
  return withoutHarnessNotes(cut(text, harness_texts, () => ' '))
}

/** A text without the words that the settings vouch for. What stood for a `*` stays, and so do notes: anyone can write those. */
export function withoutVouchedText(text: string, { harness_texts }: AnnotationSettings): string {
  return cut(text, harness_texts, (fillings) => `\n${fillings.join('\n')}\n`)
}
