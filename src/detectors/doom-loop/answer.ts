import { partsOf } from '../../dialects/message-text.ts'
import type { ModelOperation } from '../../dialects/operation.ts'
import { callsAskedBy } from '../../history/open-step.ts'
import { flatMap } from '../../support/arrays.ts'
import type { Caches } from '../../support/caches.ts'
import { perText } from '../../support/caches.ts'
import { splitAtThinking } from '../../text/markup.ts'
import { type Segment, splitSentences } from '../../text/sentences.ts'
import { wordsOf } from '../../text/words.ts'

/** A stretch of one model call's output. Offsets count through its writings, one after another. */
export interface Place {
  readonly answer: Answer
  readonly start: number
  readonly end: number
}

/** A step of this detector: a sentence, or a line that is none. */
export interface Thought extends Place {
  /** Its number in its answer, from 1. */
  readonly number: number
  readonly text: string
  readonly kind: Segment['kind']
  /** False for tables, code, headings, bare values and the lists of a reply, which repeat in ordinary work. */
  readonly isSentence: boolean
}

export interface Writing {
  readonly channel: 'reasoning' | 'text' | 'arguments'
  readonly text: string
  readonly start: number
}

/** What one model call wrote. */
export interface Answer {
  readonly call: ModelOperation
  readonly writings: readonly Writing[]
  readonly thoughts: readonly Thought[]
  readonly length: number
  /** It ran into its token limit. */
  readonly isCutOff: boolean
  /** It was cut off, or its reasoning led to neither a reply nor a tool call. */
  readonly isUnfinished: boolean
  readonly callsTools: boolean
}

const MIN_WORDS_WITHOUT_STOP = 4
const ENDS_WITH_STOP = /[.!?…؟।。！？]["')\]*_”’»」』）]*$/u
const LONGEST_ENDING = 8
const LOOKS_LIKE_CODE = /^[<{["]|[;{}(),>]$|[\w\])]\(|=/
/** A shorter text is cheaper to split again than to remember. */
const MIN_REMEMBERED_LENGTH = 400
const sentencesOfLong = perText((text) => splitSentences(text))

export function answerOf(call: ModelOperation, caches: Caches): Answer {
  const toolCalls = partsOf(call.output, 'tool_call')
  const isCutOff = call.finishReason === 'length'
  const writings: Writing[] = []
  let length = 0
  const write = (channel: Writing['channel'], text: string): void => {
    if (text.trim() !== '' || (isCutOff && text !== '')) writings.push({ channel, text, start: length })
    length += text.length
  }
  for (const part of flatMap(call.output ?? [], (message) => message.parts)) {
    if (part.type === 'reasoning') write('reasoning', part.text)
    if (part.type !== 'text') continue
    for (const { text, isThinking } of splitAtThinking(part.text)) write(isThinking ? 'reasoning' : 'text', text)
  }
  if (isCutOff) write('arguments', toolCalls.at(-1)?.arguments ?? '')

  const callsTools = callsAskedBy(call).length > 0
  const isUnfinished = isCutOff || (!callsTools && writings.at(-1)?.channel === 'reasoning')
  const thoughts: Thought[] = []
  const answer = { call, writings, thoughts, length, isCutOff, isUnfinished, callsTools }
  for (const { channel, text, start } of writings) {
    if (channel === 'arguments') continue
    for (const segment of text.length < MIN_REMEMBERED_LENGTH ? splitSentences(text) : sentencesOfLong(text, caches)) {
      thoughts.push({
        answer,
        start: start + segment.start,
        end: start + segment.end,
        number: thoughts.length + 1,
        text: segment.text,
        kind: segment.kind,
        isSentence: isSentence(segment, channel),
      })
    }
  }
  if (isUnfinished && !endsWithStop(thoughts.at(-1)?.text ?? '')) thoughts.pop()
  return answer
}

function isSentence({ kind, text }: Segment, channel: Writing['channel']): boolean {
  if (kind !== 'prose' && !(kind === 'list' && channel === 'reasoning')) return false
  if (endsWithStop(text)) return /\p{L}/u.test(text)
  return (
    !LOOKS_LIKE_CODE.test(text) && wordsOf(text).filter(({ length }) => length > 1).length >= MIN_WORDS_WITHOUT_STOP
  )
}

function endsWithStop(text: string): boolean {
  return ENDS_WITH_STOP.test(text.slice(-LONGEST_ENDING))
}
