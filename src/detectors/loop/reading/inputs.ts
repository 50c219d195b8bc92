import { partsOf, textOf } from '../../../dialects/message-text.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { Step } from '../../../history/step.ts'
import { keyOf } from '../../../text/volatile.ts'

/** Nobody types the same words again within a pause. Two are kept, for a framework that alternates its prompts. */
const RECENT_PROMPTS = 2

/** Tells new input from a framework that prompts with the same words again. */
export class Inputs {
  private prompts: string[] = []
  private readonly heard = new Set<string>()
  private readonly instructions = new Set<string>()
  private lastInstructions: string | undefined
  private speaker: string | undefined
  private invokedAnew = false
  private modelsShowInput = false

  /** Where model calls do not show their input, the agent's own span may, once it has ended. */
  observe(operation: Operation): void {
    if (operation.kind === 'model' && operation.input) this.modelsShowInput = true
    if (operation.kind !== 'agent' || this.modelsShowInput) return
    const prompt = textOf(operation.input)
    if (prompt !== undefined && this.isNewPrompt(prompt)) this.invokedAnew = true
  }

  /**
   * Whether the step was given a new task. While the agent is `atWork` on its calls, a message that differs from the
   * last only in its numbers is a framework's status line.
   */
  hasNewTask(step: Step, prompt: string | undefined, { atWork }: { atWork: boolean }): boolean {
    const words = atWork ? prompt?.replace(/\d+/g, '0') : prompt
    const isNew = words !== undefined && this.isNewPrompt(words)
    const { invokedAnew } = this
    this.invokedAnew = false
    return this.hasNewInstructions(step, atWork) || isNew || invokedAnew
  }

  /** Whether the step was shown a new image or file, or new words of another agent. */
  hasNews({ newInput, text }: Step): boolean {
    const spoken = partsOf(
      newInput.filter(({ role }) => role === 'assistant'),
      'text',
    ).map((part) => keyOf(part.text))
    const shown = partsOf(newInput, 'media').map((part) => part.digest)
    const sizeBefore = this.heard.size
    for (const item of [...spoken, ...shown]) if (item !== undefined) this.heard.add(item)
    const hasNews = this.heard.size > sizeBefore || shown.includes(undefined)
    if (text !== undefined) this.heard.add(keyOf(text))
    return hasNews
  }

  private isNewPrompt(prompt: string): boolean {
    const key = keyOf(prompt)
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
    const given = model?.instructions ?? textOf(newInput.filter(({ role }) => role === 'system'))
    const isSameSpeaker = model?.agentName === this.speaker
    if (model) this.speaker = model.agentName
    if (given === undefined || given === this.lastInstructions) return false
    this.lastInstructions = given
    const sizeBefore = this.instructions.size
    this.instructions.add(keyOf(given))
    return sizeBefore > 0 && this.instructions.size > sizeBefore && isSameSpeaker && !atWork
  }
}
