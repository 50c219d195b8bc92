import { sentenceEndAfter, sentenceStartBefore } from '../../text/sentences.ts'

const MAX_SENTENCE = 400

/** Where a value of JSON, YAML or markup ends and the next begins. */
const FIELD_END = `["'] ?(?:[}\\]]|,\\s?["'][\\w -]{1,40}["']:)|\\n(?:- )?[a-z_][\\w-]{0,40}:(?:\\s|$)|\\n[-=_]{4}|-->`
const FIELD_BREAK = new RegExp(FIELD_END)
/** Where text was glued on with no space, a paragraph or list item begins, or a field ends. */
const OTHER_BREAK = new RegExp(`[.!?]["')]?(?=[A-Z][a-z])|\\n\\n|\\n(?:[-*•]|\\d{1,2}[.)]) |${FIELD_END}`)
const GOES_ON = /["']\s[a-z]{1,12}\s/y

/**
 * The end of the sentence that goes on at `from`. A single line break ends none, since YAML and mail fold lines,
 * and nor does the end of a quotation after which the sentence goes on.
 */
export function sentenceEnd(text: string, from: number): number {
  const ahead = text.slice(from, from + MAX_SENTENCE)
  const other = OTHER_BREAK.exec(ahead)
  const limit = other ? other.index + (/^[.!?]/.test(other[0]) ? other[0].length : 0) : ahead.length
  let end = 0
  do {
    end = sentenceEndAfter(ahead, end, limit)
    GOES_ON.lastIndex = end - 1
  } while (end < limit && GOES_ON.test(ahead))
  return from + end
}

export function sentenceStart(text: string, at: number): number {
  const behind = text.slice(Math.max(0, at - MAX_SENTENCE / 2), at)
  const [opening] = [...behind.matchAll(/\n|: ?["']|^\w{1,40}: |<!--/g)].slice(-1)
  const start = sentenceStartBefore(behind, behind.length, opening ? opening.index + opening[0].length : 0)
  return at - behind.slice(start).trimStart().length
}

/** Where the field that goes on at `from` ends, or `limit` if that is sooner. */
export function fieldEnd(text: string, from: number, limit: number): number {
  const ahead = text.slice(from, limit)
  return from + (FIELD_BREAK.exec(ahead)?.index ?? ahead.length)
}
