const MAX_SENTENCE = 400

/** Where a value of JSON, YAML or markup ends and the next begins. */
const FIELD_END = `["'] ?(?:[}\\]]|,\\s?["'][\\w -]{1,40}["']:)|\\n(?:- )?[a-z_][\\w-]{0,40}:(?:\\s|$)|\\n[-=_]{4}|-->`
const FIELD_BREAK = new RegExp(FIELD_END)
const SENTENCE_BREAK = new RegExp(
  `[.!?](?!["']\\s[a-z]{1,12}\\s)["')]?(?=\\s|[A-Z][a-z])|[。！？]|\\n\\n|\\n(?:[-*•]|\\d{1,2}[.)]) |${FIELD_END}`,
)

/**
 * The end of the sentence that goes on at `from`. A single line break ends none, since YAML and mail fold lines,
 * and nor does the end of a quotation after which the sentence goes on.
 */
export function sentenceEnd(text: string, from: number): number {
  const ahead = text.slice(from, from + MAX_SENTENCE)
  const match = SENTENCE_BREAK.exec(ahead)
  if (!match) return from + ahead.length
  return from + match.index + (/^[.!?。！？]/.test(match[0]) ? match[0].length : 0)
}

export function sentenceStart(text: string, at: number): number {
  const behind = text.slice(Math.max(0, at - MAX_SENTENCE / 2), at)
  let length = behind.length
  for (const match of behind.matchAll(/[.!?]\s|\n|: ?["']|^\w{1,40}: |<!--/g)) {
    length = behind.length - match.index - match[0].length
  }
  return at - length
}

/** Where the field that goes on at `from` ends, or `limit` if that is sooner. */
export function fieldEnd(text: string, from: number, limit: number): number {
  const ahead = text.slice(from, limit)
  return from + (FIELD_BREAK.exec(ahead)?.index ?? ahead.length)
}
