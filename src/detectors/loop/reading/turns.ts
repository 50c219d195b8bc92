import { textOf } from '../../../dialects/message-text.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { Step, ToolCall } from '../../../history/step.ts'
import { isObservation, observationIn, type WrittenCall, writtenCallOf } from '../../../history/written-call.ts'

/** A step with the calls that it made, however they were recorded. */
export interface Turn {
  readonly step: Step
  readonly at: Operation
  readonly calls: readonly ToolCall[]
  /** The user's words, unless they only carried the result of a call. */
  readonly prompt: string | undefined
}

function callsOf({ calls, retrieval, model, text }: Step): ToolCall[] {
  if (retrieval) {
    const { name, query, documents, error } = retrieval
    const known = documents?.every(({ id, content }) => (content ?? id) !== undefined)
    const result = known ? JSON.stringify(documents?.map(({ id, content }) => content ?? id)) : undefined
    return [{ name, arguments: query && JSON.stringify({ query }), result, error, ran: true, source: retrieval }]
  }
  if (model?.error && calls.length === 0 && text === undefined) {
    return [{ name: model.model ?? model.name, error: model.error, ran: true, source: model }]
  }
  return calls.filter((call) => call.ran)
}

/** Finds each step's calls. One that is written as text is complete when the next model call shows its result. */
export class Turns {
  private pending: { turn: Turn; call: WrittenCall } | undefined
  private awaitsObservation = false

  /** The turns that are complete with this step. */
  add(step: Step): Turn[] {
    const { pending, awaitsObservation } = this
    const turn = { step, at: step.last, calls: callsOf(step), prompt: undefined }
    if (!step.model) {
      if (!pending) return [turn]
      // The call has a span of its own after all.
      this.pending = undefined
      return [{ ...pending.turn, at: turn.at, calls: turn.calls }]
    }

    const turns = pending ? [answered(pending.turn, pending.call, step.model, step)] : []
    const isResult = awaitsObservation || isObservation(step.userInput ?? '')
    const prompted = { ...turn, prompt: isResult ? undefined : step.userInput }
    const call = step.calls.length === 0 && step.text !== undefined ? writtenCallOf(step.text) : undefined
    this.awaitsObservation = call !== undefined && call.result === undefined
    this.pending = call && this.awaitsObservation ? { turn: prompted, call } : undefined
    if (this.pending) return turns
    return [...turns, call ? { ...prompted, calls: [{ ...call, ran: true, source: step.model }] } : prompted]
  }
}

/** With no reply, the call did not run, and the step was only talk. */
function answered(turn: Turn, call: WrittenCall, source: Operation, next: Step): Turn {
  const reply = textOf(next.newInput.filter(({ role }) => role !== 'system'))
  if (reply === undefined) return turn
  return { ...turn, at: source, calls: [{ ...call, result: observationIn(reply), ran: true, source }] }
}
