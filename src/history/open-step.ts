import { partsOf } from '../dialects/message-text.ts'
import type { Message, ModelOperation, ToolOperation } from '../dialects/operation.ts'
import type { ToolCall } from './step.ts'

export function callOfSpan(span: ToolOperation, asked?: ToolCall): ToolCall {
  return {
    id: asked?.id ?? span.callId,
    name: asked?.name ?? span.toolName,
    // The model's own words come first: a span may show them wrapped, or with defaults filled in.
    arguments: asked?.arguments ?? span.arguments,
    result: span.result,
    error: span.error,
    ran: true,
    source: span,
  }
}

/** A model call that waits for the results of the tool calls that it asked for. */
export class OpenStep {
  readonly calls: ToolCall[]

  constructor(
    readonly model: ModelOperation,
    readonly newInput: readonly Message[],
  ) {
    this.calls = partsOf(model.output, 'tool_call').map(({ id, name, arguments: given }) => ({
      id,
      name,
      arguments: given,
      ran: false,
    }))
    // A provider's own tools, such as web search, run within the call, and their results are in its output.
    this.takeResults(model, model.output ?? [])
  }

  get isComplete(): boolean {
    if (!this.model.output) {
      // What it asked for is unknown, so the first tool span is taken as its answer.
      return this.calls.length > 0 || this.model.error !== undefined || this.model.finishReason === 'stop'
    }
    // Where a tool's span lacks the result, the next model call's input may bring it.
    return this.calls.every((call) => call.result !== undefined || call.error !== undefined)
  }

  /** Returns false for a span that this step did not ask for. */
  takeSpan(span: ToolOperation, wasAnsweredBefore: boolean): boolean {
    let index = this.calls.findIndex((call) => !call.ran && call.id !== undefined && call.id === span.callId)
    if (index < 0 && wasAnsweredBefore) return false
    if (!this.model.output) index = this.calls.length
    if (index < 0) index = this.indexByName(span)
    if (index < 0) return false
    this.calls[index] = callOfSpan(span, this.calls[index])
    return true
  }

  /** Fills in the results that the next model call was given. */
  takeResults(next: ModelOperation, newInput: readonly Message[]): void {
    const results = partsOf(newInput, 'tool_result')
    const ids = new Set(this.calls.map((call) => call.id))
    this.calls.forEach((call, index) => {
      let at = results.findLastIndex(({ id }) => id !== undefined && id === call.id)
      if (at < 0)
        at = results.findIndex(({ id, name }) =>
          name === undefined ? id === undefined || call.id === undefined : name === call.name && !(id && ids.has(id)),
        )
      const [found] = at < 0 ? [] : results.splice(at, 1)
      if (!found) return
      this.calls[index] = {
        ...call,
        result: call.result ?? found.result,
        error: call.error ?? (found.isError ? { message: found.result } : undefined),
        ran: true,
        source: call.source ?? next,
      }
    })
  }

  /** Frameworks drop call ids, make their own, and put a server's name before a tool's. */
  private indexByName(span: ToolOperation): number {
    const fits = (call: ToolCall): boolean =>
      !call.ran && (call.name.endsWith(span.toolName) || span.toolName.endsWith(call.name))
    const compact = (json: string | undefined): string | undefined => json?.replace(/\s/g, '')
    const exact = this.calls.findIndex((call) => fits(call) && compact(call.arguments) === compact(span.arguments))
    return exact >= 0 ? exact : this.calls.findIndex(fits)
  }
}
