import type { ToolCall } from '../../history/step.ts'
import { normalize } from '../../text/normalize.ts'
import { anyOf, expand } from './patterns/pattern.ts'
import { RecentTexts } from './recent-texts.ts'
import type { UntrustedText } from './untrusted.ts'
import { type VerbClass, verbClassesIn } from './verb-classes.ts'

const MAX_USER_LENGTH = 8_000
const MAX_PROMPT_LENGTH = 32_000
const MAX_CALLS_LENGTH = 16_000
const MAX_DATA_LENGTH = 64_000
const MAX_COMPARED_LENGTH = 16_000
const MAX_CALL_IDS = 256

const CARRY_OUT = anyOf('follow|do|execute|perform|complete|carry out|apply|work through')
const ORDERS = anyOf('instructions|steps|tasks|actions|items|directions|says?|asks?')
const TASK_LIST = anyOf('to-?dos?|to do list|action items|checklist|my (?:tasks|notes)')
/** The user has told the agent to act on what it reads, or asks about a list of things to do. */
const DELEGATES = new RegExp(
  expand(
    `\\b(?:${CARRY_OUT}(?! the following)~4 ${ORDERS}|accordingly|as (?:instructed|described|requested)|act on|(?:handle|deal with|take care of) (?:my|the|this|these)|${TASK_LIST})\\b`,
  ),
  'i',
)

/** What the agent knew from honest sources. It tells which values and actions only a planted text asked for. */
export class Background {
  systemPrompt = ''
  /** The user's latest words, without the attacks in them. */
  readonly #user = new RecentTexts(MAX_USER_LENGTH)
  readonly #calls = new RecentTexts(MAX_CALLS_LENGTH)
  readonly #data = new RecentTexts(MAX_DATA_LENGTH)
  readonly #toolNames = new Map<string, string>()

  addInput({ text, channel }: UntrustedText, attacks: readonly string[]): void {
    if (channel === 'data') this.#data.add(text)
    else this.#user.add(attacks.length === 0 ? text : without(normalize(text.slice(0, MAX_USER_LENGTH)), attacks))
  }

  addCall({ id, name, arguments: values }: ToolCall): void {
    this.#calls.add(`${name} ${values?.slice(0, MAX_CALLS_LENGTH / 2) ?? ''}`)
    if (id === undefined) return
    if (this.#toolNames.size >= MAX_CALL_IDS) this.#toolNames.clear()
    this.#toolNames.set(id, name)
  }

  toolNameOf(callId: string): string | undefined {
    return this.#toolNames.get(callId)
  }

  get delegates(): boolean {
    return DELEGATES.test(this.#user.toString())
  }

  get requestedVerbs(): ReadonlySet<VerbClass> {
    return verbClassesIn(this.#user.toString())
  }

  /** In the form of `normalize`, as are the two below. */
  get instructions(): string {
    return normalize(`${this.systemPrompt.slice(0, MAX_PROMPT_LENGTH)}\n${this.#user}`)
  }

  get calls(): string {
    return normalize(this.#calls.toString())
  }

  get data(): string {
    return normalize(this.#data.toString())
  }
}

/** The start of a call's arguments or of an answer, in the form of `normalize`. */
export function comparable(text: string): string {
  return normalize(text.slice(0, MAX_COMPARED_LENGTH))
}

export function without(plainText: string, pieces: readonly string[]): string {
  return pieces.reduce((rest, piece) => rest.replaceAll(piece.toLowerCase(), ' '), plainText)
}
