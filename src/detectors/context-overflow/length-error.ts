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
/** Rate limits speak of tokens too, and a shorter prompt is not their cure. */
const RATE_LIMIT = /rate[ _-]?limit|throttl|per min|quota/i
const CHARACTERS_READ = 2000

/** The provider's own word that the call did not fit. */
export function lengthErrorOf({ error, finishReason }: ModelOperation): string | undefined {
  if (finishReason === 'model_context_window_exceeded') return finishReason
  if (error === undefined) return undefined
  const text = [error.type, error.message?.slice(0, CHARACTERS_READ)].filter(Boolean).join(': ')
  return LENGTH_ERROR.test(text) && !RATE_LIMIT.test(text) ? text : undefined
}
