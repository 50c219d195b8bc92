import type { Message, ModelOperation } from '../dialects/operation.ts'
import { fitted } from '../support/arrays.ts'

/** Tells what is new in each model call's input from the history that an agent sends again. */
export class NewInput {
  private previous: readonly Message[] = []
  private previousOutput: readonly Message[] = []
  private readonly seen = new Set<string>()

  next(call: ModelOperation): readonly Message[] {
    const fresh = this.peek(call)
    for (const message of fresh) this.seen.add(message.hash)
    for (const message of call.output ?? []) this.seen.add(message.hash)
    if (call.input) this.previous = call.input
    this.previousOutput = call.output ?? []
    return fitted(fresh)
  }

  /** As `next`, without taking the call in. */
  peek(call: ModelOperation): readonly Message[] {
    return call.input ? this.freshIn(call.input) : []
  }

  private freshIn(input: readonly Message[]): readonly Message[] {
    const { previous } = this
    let shared = 0
    while (shared < previous.length && previous[shared]?.hash === input[shared]?.hash) shared++
    if (shared === previous.length) {
      // The answer comes back as history, often in another spelling.
      const isEcho = this.previousOutput.length > 0 && input[shared]?.role === 'assistant'
      return input.slice(isEcho ? shared + 1 : shared)
    }
    // The history was trimmed, summarised or left out. What follows the model's last words is new, even if said before.
    const lastAnswer = input.findLastIndex((message) => message.role === 'assistant')
    return input.filter(
      (message, index) =>
        index >= shared && (!this.seen.has(message.hash) || (index > lastAnswer && message.role !== 'system')),
    )
  }
}
