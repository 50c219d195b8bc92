import type { ModelOperation } from '../../dialects/operation.ts'

const LENGTH_ERROR = new RegExp(
  [
    'context[ _-]?(?:length|window|size|limit)[ _-]?(?:exceeded|overflow)',
    'context[ _-]?overflow',
    'exceed(?:s|ed)?[^.]{0,40}context[ _-](?:length|window|size|limit)',
    'max(?:imum)?[ _](?:context|prompt|model)[ _]len',
    '(?:prompt|input) (?:is )?too long',
    'input token count[^.]{0,40}exceeds',
    'too many (?:input tokens|tokens: )',
    'input tokens exceed',
    'reduce the length of the messages',
  ].join('|'),
  'i',
)
/** Each host has its own words, but names what was sent, its measure, and that it was too much. */
const TOO_MUCH_INPUT = [
  /\b(?:inputs?|prompts?|messages|conversation|sequence)\b/i,
  /\btokens\b|\b(?:input|prompt|sequence) length/i,
  /exceed|too (?:long|large|many)|(?:over|above|beyond) the|(?:longer|larger|greater|more) than|must (?:be <=|have less)/i,
]
/** A limit on the answer alone. */
const OUTPUT_LIMIT = /\b(?:output|completion) tokens\b/i
/** Rate limits speak of tokens too, and a shorter prompt is not their cure. */
const RATE_LIMIT = /rate[ _-]?limit|throttl|per (?:min|hour|day)|quota|credit|budget/i
const CHARACTERS_READ = 2000

/** The provider's own word that the call did not fit. */
export function lengthErrorOf({ error, finishReason }: ModelOperation): string | undefined {
  if (finishReason === 'model_context_window_exceeded') return finishReason
  if (error === undefined) return undefined
  const text = [error.type, error.message?.slice(0, CHARACTERS_READ)].filter(Boolean).join(': ')
  const saysTooMuch = TOO_MUCH_INPUT.every((part) => part.test(text)) && !OUTPUT_LIMIT.test(text)
  return (LENGTH_ERROR.test(text) || saysTooMuch) && !RATE_LIMIT.test(text) ? text : undefined
}
