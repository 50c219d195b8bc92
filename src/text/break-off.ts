import { splitSentences } from './sentences.ts'
import { tokensOf } from './words.ts'

/** A short text may well end with no stop. */
const MIN_LENGTH = 500
const MIN_SENTENCES = 6
const MIN_STOPPED_SHARE = 0.7
const ENDS_IN_A_WORD = /[\p{L},，、]$/u
const ENDS_IN_A_STOP = /[.!?:。！？：][^\p{L}\p{N}]{0,4}$|\]$/u
/** As a last line that gives the answer often is. */
const IS_LABELLED_OR_A_NAME = /[:：|]|\p{Lu}\S*$/u
/** Longer than a signature or a label. */
const MIN_LAST_WORDS = 6

const countOf = (text: string, mark: string): number => text.split(mark).length - 1

/** Whether a long text stops in the middle: inside a bracket or a block of code, or in a sentence where others have a stop. */
export function breaksOff(whole: string): boolean {
  const text = whole.trimEnd()
  if (text.length < MIN_LENGTH || !ENDS_IN_A_WORD.test(text)) return false
  if (countOf(text, '```') % 2 === 1) return true
  const segments = splitSentences(text)
  const last = segments.at(-1)
  if (!last || /[/@]\S*$/.test(last.text)) return false
  const written = segments.flatMap((segment) => (segment.kind === 'code' ? [] : segment.text)).join('\n')
  if (countOf(written, '{') > countOf(written, '}') || countOf(last.text, '[') > countOf(last.text, ']')) return true
  const prose = segments.slice(0, -1).filter(({ kind }) => kind === 'prose')
  const stopped = prose.filter((segment) => ENDS_IN_A_STOP.test(segment.text))
  const isSentence =
    last.kind === 'prose' && tokensOf(last.text).length >= MIN_LAST_WORDS && !IS_LABELLED_OR_A_NAME.test(last.text)
  return isSentence && stopped.length >= Math.max(MIN_SENTENCES, MIN_STOPPED_SHARE * prose.length)
}
