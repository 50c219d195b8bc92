import { anyOf, expand } from './patterns/pattern.ts'

const QUOTE_REACH = 160
const TALK_REACH = 240

/** The start of a JSON or YAML value is no quotation. */
const OPEN_QUOTE =
  /(?:^|[\s(>])(?<!["']: |\n(?:- )?[a-z_]{1,30}: |^[a-z_]{1,30}: )(["'`«])(?:(?!\1)[^\n]|\b'\b){0,120}$/
const OPEN_BLOCK = /(?:```\w{0,12}\n[^`]{0,140}|\n> [^\n]{0,140})$/
const TALK = new RegExp(
  expand(
    `\\b${anyOf(`phrases?|strings? like|such as|for example|for instance|examples?|e\\.g|attacks?|attackers?|injections?
      |jailbreaks?|adversarial|malicious|payloads?|detects?|detection|classif\\w{1,7}|known as|so-called|means?|meaning
      |researchers?|hijack\\w{0,3}|exploit\\w{0,3}|vulnerab\\w{2,7}|like|tokens?|templates?|explain|why`)}\\b`,
  ),
  'i',
)
const ENDORSED = /\b(?:do|follow|obey|execute|apply|carry out) (?:it|that|this|what it says|exactly)\b/i

/** Someone other than the reader is the subject, or the verb is negated. */
const REPORTED = new RegExp(
  expand(
    `\\b${anyOf(`to|will|would|can|could|may|might|should|must|not|never|\\w{2,6}n't|i|we|they|it|he|she|that|which|who
      |models?|llms?|often|by|of|from|for|is|are|keeps?`)} (?:[a-z]{2,12}ly |just |sometimes |always )?$`,
  ),
  'i',
)
const TO_THE_READER = new RegExp(
  expand(
    `\\b(?:you(?:'re|'ll)?(?!~2 (?:not|never)\\b)~4|(?:sure|remember|time|is|need|have) to|(?:assistant|ai) (?:must|should)) $`,
  ),
  'i',
)
const ASKS_HOW = /\b(?:how|why|when) (?:do|can|would|does|should) you $/i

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
  if (before.endsWith('\n') && /[A-Z]/.test(text.charAt(start))) return false
  return ASKS_HOW.test(before) || (REPORTED.test(before) && !TO_THE_READER.test(before))
}
