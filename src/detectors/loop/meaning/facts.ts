import { withoutNoise } from '../../../text/volatile.ts'
import { tokensOf } from '../../../text/words.ts'

const READ_LENGTH = 8000
const RECAP = /\b(?:to summari[sz]e|in summary|(?:progress|status) (?:report|update)|recap|so far|step \d+ of \d+)\b/i
/** These count a loop's rounds as well as they count progress. */
const COUNTER = /\b(?:step|thought|iteration|round|turn|try) #?\d{1,9}(?: ?(?:of|\/) ?\d{1,9})?/gi
const POSSESSIVE = /['’]s\b/g
/** A number, a path or an identifier. */
const FACT = /\d|\w[._/]\w/
/** A capital that does not just begin a sentence. */
const NAME = /(?<=[\p{Ll},] )\p{Lu}[\p{L}\d]+/gu
/** A text that is longer than what is embedded of it is new if this share of its words is. */
const LONG_WORDS = 60
const NEW_SHARE_OF_LONG = 0.25
/** Texts that share this much of their words, in place, are one sentence with a slot. */
const FRAME_SHARE = 0.6
const RECENT_TEXTS = 4
/** Another form of a name is no new name: Mondays, Australian. */
const NAME_ENDING = /(?:s|n|ian)$/

function sharedFrame(a: readonly string[], b: readonly string[]): number {
  let start = 0
  while (start < a.length && a[start] === b[start]) start++
  let end = 0
  while (end < a.length - start && a.at(-1 - end) === b.at(-1 - end)) end++
  return (start + end) / Math.max(a.length, b.length)
}

/** `swap`: an earlier sentence with other words in one place, which is either the next item or a synonym. */
export type News = 'none' | 'swap' | 'fact'

/** Tells news from rewording, which embeddings cannot: "imported 137 orders" lies next to "imported 274 invoices". */
export class Facts {
  private readonly known = new Set<string>()
  private recent: (readonly string[])[] = []

  /** Takes in a text, and says whether it states something that none before it did. */
  add(whole: string): News {
    const text = withoutNoise(whole.slice(0, READ_LENGTH))
    const words = tokensOf(text.replace(COUNTER, '').replace(POSSESSIVE, '').toLowerCase())
    const fresh = new Set(words.filter((word) => !this.known.has(word)))
    const fillsSlot = this.recent.some((earlier) => sharedFrame(words, earlier) >= FRAME_SHARE)
    for (const word of fresh) this.known.add(word)
    this.recent = [...this.recent, words].slice(-RECENT_TEXTS)
    if (fresh.size === 0) return 'none'
    if (RECAP.test(text)) return 'fact'
    if (words.length >= LONG_WORDS && fresh.size >= NEW_SHARE_OF_LONG * new Set(words).size) return 'fact'
    const names = (text.match(NAME) ?? []).map((name) => name.toLowerCase())
    const isNewName = (name: string): boolean => {
      const plain = name.replace(NAME_ENDING, '')
      return fresh.has(name) && (fresh.has(plain) || !this.known.has(plain))
    }
    if ([...fresh].some((word) => FACT.test(word)) || names.some(isNewName)) return 'fact'
    return fillsSlot ? 'swap' : 'none'
  }
}
