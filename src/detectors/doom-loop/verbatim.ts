import type { Annotations } from '../../annotations/index.ts'
import { contentSwitchOf } from '../../dialects/content-switch.ts'
import { partsOf } from '../../dialects/message-text.ts'
import type { Message, Operation } from '../../dialects/operation.ts'
import { mapDefined } from '../../support/arrays.ts'
import { plural } from '../../support/text.ts'
import { normalize } from '../../text/normalize.ts'
import { tokensOf } from '../../text/words.ts'
import type { Context, Processor } from '../detector.ts'
import { type Answer, answerOf, type Thought, type Writing } from './answer.ts'
import { type Copied, findCopied } from './copies.ts'
import type { DoomLoopOptions } from './options.ts'
import { Passages } from './passages.ts'
import { hasRecovered, type Loop, report, samplesOf, worstOf } from './report.ts'
import { Returns, type Streak } from './returns.ts'
import { Spiral } from './spiral.ts'

const CONFIDENCE = 0.97
/** A round this short is one phrase, however it is punctuated: "Hmm. Wait." */
const PHRASE_LENGTH = 20
const FINISHED_FACTOR = 5
const MIN_ROUNDS = 2.5
/** Blocks of code have a line of introduction each. */
const MAX_PROSE_IN_LAYOUT = 0.1
const MIN_SAMPLE_LENGTH = 60

/** Finds text that comes round again word for word. It needs no model. */
export class Verbatim implements Processor<void> {
  private readonly passages: Passages
  private said = new Set<string>()
  private returns: Returns<string> | undefined

  constructor(private readonly context: Context<DoomLoopOptions>) {
    this.passages = new Passages(context.options.max_pause_seconds)
  }

  onOperation(operation: Operation, newInput: readonly Message[]): void {
    if (operation.kind !== 'model' || operation.output === undefined) {
      if (operation.kind === 'model' && !operation.error)
        this.context.skipped(`A model's output was not captured: ${contentSwitchOf(operation.dialect)}.`)
      this.passages.pass(operation)
      return
    }
    this.context.checked()
    const answer = answerOf(operation, this.context.caches)
    if (this.passages.opensWith(answer, newInput) || !this.returns) {
      this.said = new Set()
      this.returns = new Returns({ minReturns: this.context.options.min_returns, minRevisits: 1 })
    }
    const loop = worstOf([
      ...this.repeatedSentences(answer, this.returns),
      ...mapDefined(answer.writings, (writing) => this.copiedText(answer, writing)),
    ])
    if (loop) report(this.context, loop)
  }

  private repeatedSentences(answer: Answer, returns: Returns<string>): Loop[] {
    const streaks = new Map<Streak<string>, Spiral>()
    for (const thought of answer.thoughts) {
      const words = thought.text.toLowerCase()
      const isRevisit = this.said.has(words)
      this.said.add(words)
      if (!thought.isSentence) {
        if (!isRevisit) returns.interrupt()
        continue
      }
      const streak = returns.add(thought, words, isRevisit)
      if (streak?.spiral) streaks.set(streak, streak.spiral)
    }
    if (streaks.size === 0) return []
    const isCopying = copyingCheck(answer)
    return [...streaks].map(([streak, spiral]) => {
      const { ideas, revisits, characters } = streak
      const samples = samplesOf(streak)
      const count = Math.floor(revisits / ideas.size) + 1
      const isPhrase = (characters / revisits) * ideas.size <= PHRASE_LENGTH
      const isLiteral = ideas.size === 1 || isPhrase
      return {
        kind: isLiteral ? 'literal' : 'cyclic',
        spiral,
        summary: `${isLiteral ? 'repeats one phrase' : `goes round ${ideas.size} sentences`} ${plural(count, 'time')}`,
        samples,
        count,
        confidence: CONFIDENCE,
        isWeak: hasRecovered(streak, this.context.options.recovered_repeats) || isCopying(spiral, samples[0] ?? ''),
        evidence: { method: 'sentences', period_sentences: ideas.size },
      }
    })
  }

  private copiedText(answer: Answer, writing: Writing): Loop | undefined {
    const { copied_characters: least } = this.context.options
    const isUnfinished = answer.isUnfinished && writing === answer.writings.at(-1)
    const elsewhere = least * FINISHED_FACTOR
    const copied = findCopied(writing.text, { atEnd: isUnfinished ? least : elsewhere, elsewhere })
    if (!copied) return undefined
    const placeAt = (offset: number) => ({ answer, start: writing.start + offset, end: writing.start + offset })
    const spiral = new Spiral(placeAt(copied.start), placeAt(copied.detectedAt))
    spiral.extendTo(placeAt(copied.end))
    const { start, end, period } = copied
    const isCutOff = isUnfinished && spiral.isOpen
    // Code that is shown before and after a change stands twice, and the text goes on.
    const goesRound = end - start >= MIN_ROUNDS * period
    if (!isCutOff && (!goesRound || isLayout(answer, writing, copied, this.context.annotations))) return undefined

    const sample = writing.text.slice(Math.max(start, end - Math.max(period, MIN_SAMPLE_LENGTH)), end)
    const inRound = answer.thoughts.filter((thought) => overlaps(thought, writing, end - period, end))
    const count = Math.floor((end - start) / period)
    return {
      kind: inRound.length > 2 ? 'cyclic' : 'literal',
      spiral,
      summary: `repeats the same text for ${plural(end - start, 'character')}`,
      samples: [sample],
      count: Math.max(count, 1),
      confidence: CONFIDENCE,
      isWeak: copyingCheck(answer)(spiral, sample.slice(0, period)),
      evidence: { method: 'characters', period_characters: period },
    }
  }
}

function overlaps(thought: Thought, writing: Writing, start: number, end: number): boolean {
  return thought.end > writing.start + start && thought.start < writing.start + end
}

/** Data, tables, lists and code that come to a proper end may be as uniform as they like. */
function isLayout(answer: Answer, writing: Writing, { start, end }: Copied, annotations: Annotations): boolean {
  if (writing.channel === 'arguments' || (writing.channel === 'text' && annotations.text(writing.text).isData))
    return true
  const within = answer.thoughts.filter((thought) => overlaps(thought, writing, start, end))
  const prose = within.filter(({ kind, text }) => kind === 'prose' && /\p{L}/u.test(text))
  return prose.reduce((length, { text }) => length + text.length, 0) <= MAX_PROSE_IN_LAYOUT * (end - start)
}

/** Whether a finished reply repeats what its input holds, as when it is told to, or quotes a log. */
function copyingCheck({ call, isUnfinished, writings }: Answer): (spiral: Spiral, phrase: string) => boolean {
  const reply = writings.find(({ channel }) => channel === 'text')
  let given: string | undefined
  return (spiral, phrase) => {
    if (isUnfinished || !reply || spiral.calls > 1 || spiral.onset.start < reply.start) return false
    const input = call.input?.filter(({ role }) => role !== 'assistant')
    const texts = [
      ...partsOf(input, 'text').map(({ text }) => text),
      ...partsOf(input, 'tool_result').map(({ result }) => result),
    ]
    given ??= lettersOf(texts.join(' '))
    return given.includes(lettersOf(phrase))
  }
}

function lettersOf(text: string): string {
  return tokensOf(normalize(text)).join('')
}
