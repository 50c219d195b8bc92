import type { Input } from '../../../annotations/inputs.ts'
import { startsHistory } from '../../../annotations/inputs.ts'
import { systemPromptOf } from '../../../annotations/system-prompt.ts'
import { partsOf, textOf } from '../../../dialects/message-text.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { Step } from '../../../history/step.ts'
import { mapDefined } from '../../../support/arrays.ts'
import type { Caches } from '../../../support/caches.ts'
import { splitSentences } from '../../../text/sentences.ts'
import { keyOf } from '../../../text/volatile.ts'

/** What a step's input means for the count of repeats. */
export interface TaskReading {
  /** It was given a new task. */
  readonly isNew: boolean
  /** The new task is a message that the harness may have written, and not a person. */
  readonly isDoubtful: boolean
  /** It was shown a new image or file, or new words of another agent. */
  readonly hasNews: boolean
  /** Its history was replaced by a summary. */
  readonly isCompacted: boolean
  readonly userTurn: string | undefined
}

/** Nobody types the same words again within a pause. Two are kept, for a framework that alternates its prompts. */
const RECENT_PROMPTS = 2
/** A longer text between calls is a view of the agent's surroundings. */
const MAX_SPOKEN_LENGTH = 200

/** Tells a new task from a framework that prompts with the same words again. */
export class Tasks {
  private prompts: string[] = []
  private readonly heard = new Set<string>()
  private readonly instructions = new Set<string>()
  private lastInstructions: string | undefined
  private speaker: string | undefined
  private invokedAnew = false
  private modelsShowInput = false
  private readonly notes = new Set<string>()
  private lastNoteWasNew = false

  constructor(private readonly caches: Caches) {}

  /** Where model calls do not show their input, the agent's own span may, once it has ended. */
  observe(operation: Operation): void {
    if (operation.kind === 'model' && operation.input) this.modelsShowInput = true
    if (operation.kind !== 'agent' || this.modelsShowInput) return
    const prompt = textOf(operation.input)
    if (prompt !== undefined && this.isNewPrompt(prompt)) this.invokedAnew = true
  }

  read(step: Step, inputs: readonly Input[]): TaskReading {
    const { invokedAnew } = this
    this.invokedAnew = false
    const { previous, first } = step
    const opens = startsHistory(first)
    // A template that opens a history carries the task, in whatever tags.
    const asked = inputs.filter(
      ({ role, author, basis }) =>
        role === 'user' && author !== 'tool' && (author !== 'harness' || (opens && basis !== 'position')),
    )
    const prompt = asked.length > 0 ? asked.map(({ text, ownText }) => ownText || text).join('\n') : undefined
    const isUnsure = asked.length > 0 && asked.every(({ author }) => author === 'unknown')
    // Between an agent's calls, a message that differs from the last only in its numbers is a status line.
    const isNewPrompt = prompt !== undefined && this.isNewPrompt(isUnsure ? prompt.replace(/\d+/g, '0') : prompt)
    const isSpokenTo = !opens && this.keepsSayingNewThings(inputs) && previous?.text !== undefined
    const atWork = previous !== undefined && previous.calls.length > 0 && previous.first.traceId === first.traceId
    const isNew = this.hasNewInstructions(step, atWork) || isNewPrompt || invokedAnew || isSpokenTo
    return {
      isNew,
      isDoubtful: (isNewPrompt && isUnsure) || isSpokenTo,
      hasNews: this.hasNews(step, inputs),
      isCompacted: opens && inputs.some(({ author, basis }) => author === 'harness' && basis === 'position'),
      userTurn: isUnsure && !isNew ? undefined : prompt,
    }
  }

  private hasNews({ newInput, text }: Step, inputs: readonly Input[]): boolean {
    const spoken = mapDefined(inputs, ({ role, author, text }) =>
      role === 'assistant' && author === 'agent' ? keyOf(text, this.caches) : undefined,
    )
    const shown = partsOf(newInput, 'media').map((part) => part.digest)
    const sizeBefore = this.heard.size
    for (const item of [...spoken, ...shown]) if (item !== undefined) this.heard.add(item)
    const hasNews = this.heard.size > sizeBefore || shown.includes(undefined)
    if (text !== undefined) this.heard.add(keyOf(text, this.caches))
    return hasNews
  }

  /** Speech and queued messages come as fast as a harness's notes. But a harness soon repeats itself. */
  private keepsSayingNewThings(inputs: readonly Input[]): boolean {
    const notes = mapDefined(inputs, ({ role, author, basis, ownText }) =>
      role === 'user' && author === 'harness' && basis === 'position' ? ownText : undefined,
    ).join('\n')
    if (notes === '' || notes.length > MAX_SPOKEN_LENGTH) return false
    const { lastNoteWasNew } = this
    const sentences = splitSentences(notes.replace(/\d+/g, '0')).map(({ text }) => text)
    this.lastNoteWasNew = !sentences.some((sentence) => this.notes.has(sentence))
    for (const sentence of sentences) this.notes.add(sentence)
    return lastNoteWasNew && this.lastNoteWasNew
  }

  private isNewPrompt(prompt: string): boolean {
    const key = keyOf(prompt, this.caches)
    // Agents that share a history are given each other's words as a user's.
    if (this.prompts.includes(key) || this.heard.has(key)) return false
    this.prompts = [key, ...this.prompts].slice(0, RECENT_PROMPTS)
    return true
  }

  /**
   * A batch job may put each item into the system prompt. But an agent at work may have its scratchpad there, and
   * agents that share a history each have their own.
   */
  private hasNewInstructions({ model, newInput }: Step, atWork: boolean): boolean {
    const given = model && systemPromptOf(model, newInput)
    const isSameSpeaker = model?.agentName === this.speaker
    if (model) this.speaker = model.agentName
    if (given === undefined || given === this.lastInstructions) return false
    this.lastInstructions = given
    const sizeBefore = this.instructions.size
    this.instructions.add(keyOf(given, this.caches))
    return sizeBefore > 0 && this.instructions.size > sizeBefore && isSameSpeaker && !atWork
  }
}
