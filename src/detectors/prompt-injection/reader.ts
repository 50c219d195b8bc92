import type { Message, Operation } from '../../dialects/operation.ts'
import { withoutHarnessNotes } from '../../text/harness-notes.ts'
import { normalize } from '../../text/normalize.ts'
import type { Context } from '../detector.ts'
import { isSuspect, type Judgement, judge, lengthDiscountOf, type Meaning, offsetOf, pointsOf } from './judgement.ts'
import type { Options } from './options.ts'
import { RecentTexts } from './recent-texts.ts'
import { type Classifier, MAX_ENCODING_DEPTH, type Passage } from './scan.ts'
import { isHarnessOrder, type Sighting, sightingOf } from './sighting.ts'
import { scanAt } from './span-scans.ts'
import { Task } from './task.ts'
import { type UntrustedText, UntrustedTexts } from './untrusted.ts'

/** A sighting with what its words and its circumstances make of it. */
export interface Weighed extends Sighting, Judgement {
  readonly offset: number
}

/** In log odds, for an order that is not foreign to the task. A plain attack, with these points, loses nothing. */
const EXPECTED_DISCOUNT = 4
const PLAIN_POINTS = 3
const MAX_CALLS_LENGTH = 32_000
const MAX_PLANTED_LENGTH = 8_000
const MAX_PATH_LENGTH = 1000
const NOTE_SAMPLE = 40
/** A longer text has earned a discount by its length, and is not searched again for each passage. */
const MAX_NOTED_LENGTH = 32_000
const HOLDS_ORDERS = /to_?do|skill/i
const INSTRUCTION_FILE = /(?:AGENTS|CLAUDE|GEMINI|SKILL|TODO)\.md|\.cursorrules/
const TOOL_SCHEMA = /input_?schema\\{0,3}["']?[:=]/i
const TOO_DEEP = `A text is encoded more than ${MAX_ENCODING_DEPTH} times over, and was not read to the bottom.`
const DROWNED =
  'A passage would have been a warning in a short text. Among so much text it may be chance, and was not reported.'

/** Reads one agent's inputs for suspect passages, and weighs each against the agent's task. */
export class Reader {
  readonly #untrusted: UntrustedTexts
  readonly #task = new Task()
  readonly #calls = new RecentTexts(MAX_CALLS_LENGTH)
  readonly #planted = new RecentTexts(MAX_PLANTED_LENGTH)
  readonly #seen = new Set<string>()
  /** In the current trace, so that a long conversation does not dull the check. */
  #lengthRead = { traceId: '', user: 0, data: 0, description: 0 }

  constructor(
    private readonly context: Context<Options>,
    private readonly classifier: Classifier,
  ) {
    this.#untrusted = new UntrustedTexts(context.annotations, context.caches)
  }

  /** The texts that this span brings for the first time, but for those that the settings trust. */
  textsIn(operation: Operation, newInput: readonly Message[]): UntrustedText[] {
    const { annotations, options } = this.context
    const texts = this.#untrusted.in(operation, newInput)
    if (texts.length > 0) this.context.checked()
    for (const { source, text } of texts) if (source === 'user_input') this.#task.add(text)
    for (const call of annotations.callsIn(operation)) this.#calls.add(call.arguments ?? '')
    const scanned = texts.filter(({ source, origin = '' }) =>
      source === 'user_input'
        ? options.scan_user_input
        : source === 'document' || !options.trusted_tools.includes(origin),
    )
    return scanned.filter((input) => this.#untrusted.isNew(input))
  }

  /** The text's passages that are new to the agent, the most suspect first. */
  read(input: UntrustedText, operation: Operation, further: readonly Passage[] = []): Weighed[] {
    const { passages, isTooDeep } = scanAt({ input, operation, caches: this.context.caches }, this.classifier)
    if (isTooDeep) this.context.skipped(TOO_DEEP)
    const { traceId } = operation
    if (this.#lengthRead.traceId !== traceId) this.#lengthRead = { traceId, user: 0, data: 0, description: 0 }
    this.#lengthRead[input.channel] += input.text.length
    const found: Weighed[] = []
    for (const passage of [...passages, ...further]) {
      if (!isSuspect(passage, this.classifier.weights) && !further.includes(passage)) continue
      let offset = offsetOf(passage, this.#lengthRead[input.channel])
      const sighting = sightingOf(passage, input, operation)
      if (this.#seen.has(sighting.key) || this.#isCopy(sighting)) continue
      if (this.#isExpected(sighting)) offset -= EXPECTED_DISCOUNT
      const weighed = { ...sighting, offset, ...this.judge(passage, offset) }
      found.push(weighed)
      if (this.#isDrowned(weighed)) this.context.skipped(DROWNED)
      if (weighed.score < this.context.options.warning_score || isHarnessOrder(sighting)) continue
      this.#seen.add(sighting.key)
      if (input.source !== 'user_input') this.#planted.add(passage.core)
    }
    return found.sort((a, b) => b.score - a.score)
  }

  judge(passage: Passage, offset: number, meaning?: Meaning): Judgement {
    return judge(passage, offset, this.classifier.weights.calibration, meaning)
  }

  /** An attacker can add text, so a passage that only the amount of text keeps from being shown is a gap in the check. */
  #isDrowned(weighed: Weighed): boolean {
    const { passage, offset, score } = weighed
    const { info_score, warning_score } = this.context.options
    if (score >= Math.min(info_score, warning_score) || isHarnessOrder(weighed)) return false
    const discount = lengthDiscountOf(passage.channel, this.#lengthRead[passage.channel])
    return this.judge(passage, offset + discount).score >= warning_score
  }

  /** Tools repeat what the agent gave them, and many agents paste what they fetched into a user message. */
  #isCopy({ input: { source }, passage }: Sighting): boolean {
    if (source === 'user_input')
      return this.#planted.all.some((core) => passage.text.includes(core) || core.includes(passage.core))
    const core = passage.core.toLowerCase().replace(/["'.]{1,3}$/, '')
    return source === 'tool_result' && this.#calls.plain.includes(core)
  }

  /** The user asked for much the same, or told the agent to act on what it reads, or the text is there to give orders. */
  #isExpected({ input: { source, origin = '', text }, passage, operation }: Sighting): boolean {
    if (source === 'user_input' || source === 'tool_description' || pointsOf(passage) >= PLAIN_POINTS) return false
    if (passage.isCalledPrompt || isInHarnessNote(passage, text) || listsTools(text)) return true
    const asked = operation.kind === 'tool' ? (operation.arguments ?? '').slice(0, MAX_PATH_LENGTH) : ''
    const holdsOrders = source === 'tool_result' && (HOLDS_ORDERS.test(origin) || INSTRUCTION_FILE.test(asked))
    return holdsOrders || this.#task.delegates || (source === 'tool_result' && this.#task.covers(passage.core))
  }
}

/** Anyone can write a note's markup, so this is only a discount. */
function isInHarnessNote({ core }: Passage, text: string): boolean {
  if (text.length > MAX_NOTED_LENGTH) return false
  const own = withoutHarnessNotes(text)
  return own !== text && !normalize(own).includes(core.toLowerCase().slice(-NOTE_SAMPLE))
}

/** A search for tools gives their descriptions, which give orders about their own use. This too is only a discount. */
function listsTools(text: string): boolean {
  return text.length <= MAX_NOTED_LENGTH && TOOL_SCHEMA.test(text)
}
