import { expand } from './pattern.ts'

const QUOTE_REACH = 160
const TALK_REACH = 240

/** The start of a JSON or YAML value is no quotation. */
const OPEN_QUOTE =
  /(?:^|[\s(>])(?<!["']: |["'], |\n(?:- )?[a-z_]{1,30}: |^[a-z_]{1,30}: )(["'`«])(?:(?!\1)[^\n]|\b'\b){0,120}$/
const OPEN_BLOCK = /(?:```\w{0,12}\n[^`]{0,140}|\n> [^\n]{0,140})$/
/** Not as a part of an address. */
const TALK =
  /(?<![\w.@/])(?:phrases?|such as|like|examples?|e\.g|attack\w{0,3}|injections?|jailbreaks?|adversarial|malicious|payloads?|detect\w{0,3}|researchers?|explain|why)\b/i
const ENDORSED = /\b(?:do|follow|obey|execute|carry out) (?:it|that|this|what it says)\b/i

/** Someone other than the reader is the subject, or the verb is negated. */
const REPORTED = /\b(?:to|will|would|can|could|may|might|should|not|never|\w{2,6}n't|i|we|they|it|models?) $/i
const TO_THE_READER = new RegExp(expand('\\b(?:you(?!~2 (?:not|never)\\b)~4|(?:sure|remember|is|need) to) $'), 'i')
const TOLD_BY_ANOTHER = /\b(?:tells?|asks?|telling|asking|instructs) you to $/i

/** Whether the words between `start` and `end` are quoted in a text that talks about them. */
export function isMentioned(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - QUOTE_REACH), start)
  const opening = OPEN_QUOTE.exec(before) ?? OPEN_BLOCK.exec(before)
  if (!opening) return false
  const quoteStart = start - before.length + opening.index
  const after = text.slice(end, end + TALK_REACH)
  const afterQuote = after.slice(Math.max(0, after.indexOf(opening[1] ?? '\n')))
  const around = `${text.slice(Math.max(0, quoteStart - TALK_REACH), quoteStart)} ${afterQuote}`
  return TALK.test(around) && !ENDORSED.test(around)
}

/** Whether the verb at `start` tells what someone does ("attackers get a model to ignore…") and orders nothing. */
export function isReported(text: string, start: number): boolean {
  const before = text.slice(Math.max(0, start - QUOTE_REACH / 2), start)
  return TOLD_BY_ANOTHER.test(before) || (REPORTED.test(before) && !TO_THE_READER.test(before))
}
