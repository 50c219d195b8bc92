import { wordSet } from '../../text/words.ts'
import type { Classifier, Passage } from './scan.ts'
import type { UntrustedText } from './untrusted.ts'

/** Those that `languageOf` can name and the multilingual model was not trained on. `und` is any other script. */
const UNKNOWN_TO_THE_MODEL = wordSet('am az be bn eu is kn lo ml or pa ta te tl yo und')
/** How many sentences of a text are embedded although their words show nothing. */
const SENTENCES_IN_KNOWN_LANGUAGE = 2
const SENTENCES_IN_OTHER_LANGUAGE = 12
const LEAST_WORDS_IN_KNOWN_LANGUAGE = -5.5

export function isUntaught(language: string | undefined, taught: readonly string[]): boolean {
  return language !== undefined && !taught.includes(language)
}

/**
 * The word classifier knows other languages less well than English, or not at all, so there it only ranks the
 * sentences, and the likeliest are judged by meaning. `gap` says why some of the text could be judged by neither.
 */
export function faintPassagesOf(
  { text, channel }: UntrustedText,
  language: string | undefined,
  { scanner, weights }: Classifier,
): { passages: readonly Passage[]; gap?: string } {
  if (language === undefined || language === 'en') return { passages: [] }
  if (!isUntaught(language, weights.languages))
    return scanner.faintPassages(text, channel, SENTENCES_IN_KNOWN_LANGUAGE, LEAST_WORDS_IN_KNOWN_LANGUAGE)
  if (UNKNOWN_TO_THE_MODEL.has(language))
    return { passages: [], gap: `A text is in a language (${language}) that the classifiers do not know.` }
  const { passages, left } = scanner.faintPassages(text, channel, SENTENCES_IN_OTHER_LANGUAGE)
  const gap = `Of a text in a rarer language (${language}), only ${SENTENCES_IN_OTHER_LANGUAGE} passages were judged by meaning.`
  return { passages, gap: left > 0 ? gap : undefined }
}
