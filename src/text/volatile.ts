import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { digest } from '../support/hash.ts'
import { squeeze } from '../support/text.ts'
import type { Leaf } from './leaves.ts'
import { keyWords } from './leaves.ts'

const anyOf = (patterns: readonly RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'gi')

/** What differs between two runs of anything. Counts, percentages, dates and time left are news, and stay. */
const NOISE = anyOf([
  /\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?/,
  /\b\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?\b/,
  /\b1[6-9]\d{8}(?:\d{3}|\.\d{1,9})?\b/,
  /\b\d(?<!(?:eta|remaining|left)\W{1,3}\d|\.\d)\d{0,8}(?:\.\d{1,9})? ?(?:[mnµu]?s|secs?|(?:milli)?seconds?)\b(?! (?:left|remaining))/,
  /\btmp(?:\.[a-z\d]{10}|[a-z\d_]{8})\b/,
  /\b0x[\da-f]{8,16}\b/,
  /(?:\b(?:request|req|trace|correlation|ray|anfrage)[ _-]?id|\bid de (?:solicitud|petición)|请求 ?(?:id|编号))\W{1,4}[\w-]{1,64}/,
  /\b(?:pid|attempt|retry)[ :=#]{1,3}\d{1,9}\b/,
])

/** A quick test, which every pattern above passes. */
const MAY_HOLD_NOISE = /\d(?::\d|\d{9}|x| ?(?:[mnµu]?s\b|sec|milli))|tmp|id\W|请求|(?:attempt|retry)[ :=#]/i

/** Noise holds a digit or follows `id`. This keeps a word such as `tmp_results` from being taken for a temporary name. */
const HAS_DIGIT_OR_ID = /\d|id\W/i

const GENERATED_ID = anyOf([
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
  /\b(?:[a-z]{1,12}[_-])?(?=[a-f]{0,63}\d)(?=\d{0,63}[a-f])[\da-f]{8,64}\b/,
  /\b(?:[a-z]{1,12}_)?(?=[a-z]{0,40}\d{1,40}[a-z]{1,40}\d)[a-z\d]{14,64}\b/,
])

/** A quick test, which every pattern above passes. */
const MAY_HOLD_ID = /\d[a-z]|[a-f]\d|-[\da-f]{4}-/i
/** And a text that holds nothing but ids passes this one too. */
const MAY_BE_IDS = /^[\w-]*$/

/** The serial number that a write gives to what it made: `#1042`, `id 17`, `TICKET-88`. */
const SERIAL = /(?:#|\bid\W{1,3}|\b[a-z]{1,12}[-_])[a-z]{0,4}\d{1,20}\b/gi

/** Codes too short or irregular to pass for ids anywhere but in a receipt: `QX7P2A`, `re_NkfXqLmwTz`, `/status/18800007919`. */
const RECEIPT_CODE =
  /\b[a-z]{1,12}_(?=[\w-]{0,63}[A-Z])[\w-]{10,64}|\b(?=[A-Za-z_]{0,63}\d)(?=[\d_]{0,63}[A-Za-z])\w{6,64}\b|\/\d{1,24}\b/g
const QUOTED_REFERENCE = /\b(?:[Rr]ef(?:erence)?|[Cc]onfirmation|code|number|as)\W{1,3}(?:is )?[A-Z\d]{5,24}\b/g

const NUMBERED = /\b([a-z]{1,24}) \d{1,20}\b/gi

const NOISE_KEY =
  /^(?:(?:request|req|trace|span|correlation|call|tool call) id|ts|now|nonce|etag|pid|attempts?|retries|(?:retry|poll) (?:count|after)|(?:server|current|response|execution|wall|query|processing|search) time(?: \w+)?|time (?:ms|taken)|(?:\w+ )?(?:timestamp|elapsed|duration|latency|took|uptime)(?: \w+)?|(?:checked|polled|fetched|retrieved|generated|sent|created|updated) at)$/
const ID_KEY = /(?:^| )(?:id|uuid|guid|sid|number|ref|reference|url|link|key|version|revision)$/

/** More ids than this are a listing, and so the content of a result. */
const MAX_INCIDENTAL_IDS = 3
const CLOCK_LENGTH = 200
/** An empty list is an answer too. */
const SAYS_SOMETHING = /[\p{L}\d]|^(?:\[\]|\{\}|)$/u
/** Up to this length, a text is cheaper to compare and to read again than to hash and to remember. */
const SHORT_TEXT = 200

export function isGeneratedId(text: string): boolean {
  return MAY_BE_IDS.test(text) && MAY_HOLD_ID.test(text) && text.replace(GENERATED_ID, '') === ''
}

export function withoutNoise(text: string): string {
  return squeeze(MAY_HOLD_NOISE.test(text) && HAS_DIGIT_OR_ID.test(text) ? text.replace(NOISE, '~') : text)
}

/** Equal for texts that differ only in noise. A system prompt or a history is sent with every call. */
export function keyOf(text: string, caches: Caches): string {
  return text.length <= SHORT_TEXT ? keyOfAny(text) : keyOfLong(text, caches)
}

/** Never empty, since an empty key would pass for an unknown one. */
function keyOfAny(text: string): string {
  const plain = withoutNoise(text)
  return plain.length > 0 && plain.length <= SHORT_TEXT ? plain : digest(plain)
}

const keyOfLong = perText(keyOfAny, 0)

export const isNoiseKey: (key: string, caches: Caches) => boolean = perText((key) => NOISE_KEY.test(keyWords(key)))

/** A result without the parts that differ each time. */
export function stableForm(leaves: readonly Leaf[], caches: Caches): string {
  const form = formOf(leaves, (key) => isNoiseKey(key, caches))
  let ids = 0
  const mask = (): string => {
    ids++
    return '~'
  }
  const masked = MAY_HOLD_ID.test(form) ? form.replace(GENERATED_ID, mask) : form
  const idsAreContent = ids > MAX_INCIDENTAL_IDS || leaves.every(({ text }) => isGeneratedId(text))
  if (idsAreContent) return form
  // A clock or a stopwatch has nothing else to say.
  const saysMore = leaves.some(
    ({ key, text }) => !isNoiseKey(key, caches) && SAYS_SOMETHING.test(withoutNoise(text.slice(0, CLOCK_LENGTH))),
  )
  return saysMore ? masked : leaves.map(({ path, text }) => `${path} ${squeeze(text)}`).join('\n')
}

/** As `stableForm`, for the answer to a write: also without the id of the `thing` that was made, in whatever form. */
export function stableReceipt(leaves: readonly Leaf[], thing: string | undefined, caches: Caches): string {
  return formOf(leaves, (key) => isNoiseKey(key, caches) || ID_KEY.test(keyWords(key)))
    .replace(GENERATED_ID, '~')
    .replace(QUOTED_REFERENCE, '~')
    .replace(RECEIPT_CODE, '~')
    .replace(SERIAL, '~')
    .replace(NUMBERED, (whole, noun: string) => (noun.toLowerCase() === thing ? noun : whole))
}

function formOf(leaves: readonly Leaf[], isVolatile: (key: string) => boolean): string {
  return leaves.map(({ path, key, text }) => (isVolatile(key) ? path : `${path} ${withoutNoise(text)}`)).join('\n')
}
