import { partsOf, textOf } from '../dialects/message-text.ts'
import type { Message, ModelOperation, ToolOperation } from '../dialects/operation.ts'
import { languageOf } from '../text/language.ts'
import { withoutNoise } from '../text/volatile.ts'
import type { ResultTurn } from './result-turns.ts'
import { isObservation } from './result-turns.ts'
import type { ToolCall } from './step.ts'
import type { WrittenCall } from './written-call.ts'
import { closingCodeOf, writtenCallOf } from './written-call.ts'

/** The name of a call whose form is none that we can parse. */
const UNKNOWN_PROTOCOL = 'written action'

export function callOfSpan(span: ToolOperation, asked?: ToolCall): ToolCall {
  return {
    id: asked?.id ?? span.callId,
    name: asked?.name ?? span.toolName,
    // The model's own words come first: a span may show them wrapped, or with defaults filled in.
    arguments: asked?.arguments ?? span.arguments,
    result: span.result,
    error: span.error,
    ran: true,
    isWritten: asked?.isWritten,
    source: span,
  }
}

/** One of the names may have a server's before it. */
export function isSameTool(a: string, b: string): boolean {
  return a.endsWith(b) || b.endsWith(a)
}

/** A block of code or JSON counts only where the prompt asks for calls in that form. */
export function callsAskedBy(model: ModelOperation): ToolCall[] {
  const calls = markedCallsOf(model)
  const written = calls.length === 0 ? writtenCallIn(model) : undefined
  const isCall = written !== undefined && (written.cue === undefined || promptNames(model, written.cue))
  return isCall ? [{ name: written.name, arguments: written.arguments, ran: false, isWritten: true }] : calls
}

function markedCallsOf({ output }: ModelOperation): ToolCall[] {
  return partsOf(output, 'tool_call').map(({ id, name, arguments: given }) => ({
    id,
    name,
    arguments: given,
    ran: false,
  }))
}

/** A model call that waits for the results of the tool calls that it asked for. */
export class OpenStep {
  readonly calls: ToolCall[]
  private readonly written: WrittenCall | undefined
  /** It ends in the same code as the model call before. */
  private readonly repeatsCode: boolean

  constructor(
    readonly model: ModelOperation,
    readonly newInput: readonly Message[],
    before: ModelOperation | undefined,
  ) {
    this.calls = markedCallsOf(model)
    // A provider's own tools, such as web search, run within the call, and their results are in its output.
    this.takeResults(model, model.output ?? [])
    const code = this.calls.length === 0 ? repeatedCodeOf(model, before) : undefined
    this.repeatsCode = code !== undefined
    this.written = this.calls.length === 0 ? writtenCallIn(model) : undefined
    if (code !== undefined) this.written ??= { name: UNKNOWN_PROTOCOL, arguments: code, cue: UNKNOWN_PROTOCOL }
    if (!this.written) return
    const { name, arguments: given, result } = this.written
    const ran = result !== undefined
    this.calls.push({ name, arguments: given, result, ran, isWritten: true, source: ran ? model : undefined })
  }

  /** Without a written call that nothing shows to have run: that was only text. */
  get madeCalls(): readonly ToolCall[] {
    return this.waitsOnWrittenCall ? [] : this.calls
  }

  get waitsOnWrittenCall(): boolean {
    return this.written !== undefined && !this.calls[0]?.ran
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
    if (this.waitsOnWrittenCall) {
      // A script may call tools of any name, and the span's own account is then the exact one.
      this.calls[0] = { ...callOfSpan(span), arguments: span.arguments ?? this.written?.arguments, isWritten: true }
      return true
    }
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

  /** Whether these messages can be the reply to what the model asked for. A person may answer a block of code too. */
  mayBeAnsweredBy(next: ModelOperation, messages: readonly Message[]): boolean {
    const cue = this.waitsOnWrittenCall ? this.written?.cue : undefined
    const reply = textOf(messages.filter(({ role }) => role === 'user'))
    if (cue === undefined || reply === undefined || isObservation(reply)) return true
    const isSameTrace = next.traceId === this.model.traceId
    // Whatever the protocol, only a program gives the same code the same reply again.
    if (this.repeatsCode && isSameTrace && withoutNoise(reply) === withoutNoise(textOf(this.newInput) ?? ''))
      return true
    if (cue === UNKNOWN_PROTOCOL) return false
    return promptNames(this.model, cue) || (isSameTrace && (/^\s*[[<{]/.test(reply) || languageOf(reply) === undefined))
  }

  /** Fills in results that came as plain turns: one for each call, or else all that was shown, for each. */
  takeTurns(next: ModelOperation, turns: readonly ResultTurn[]): void {
    if (turns.length === 0) return
    const all = turns.map(({ result }) => result).join('\n')
    // Where tools have spans, a call that has none did not run.
    const isTraced = this.calls.some(({ source }) => source?.kind === 'tool')
    this.calls.forEach((call, index) => {
      if (call.result !== undefined || call.error || (isTraced && !call.ran)) return
      const result = turns.length === this.calls.length ? turns[index]?.result : all
      this.calls[index] = { ...call, result, ran: true, source: call.source ?? next }
    })
  }

  /** Frameworks drop call ids, make their own, and put a server's name before a tool's. */
  private indexByName(span: ToolOperation): number {
    const fits = (call: ToolCall): boolean => !call.ran && isSameTool(call.name, span.toolName)
    const compact = (json: string | undefined): string | undefined => json?.replace(/\s/g, '')
    const exact = this.calls.findIndex((call) => fits(call) && compact(call.arguments) === compact(span.arguments))
    return exact >= 0 ? exact : this.calls.findIndex(fits)
  }
}

function writtenCallIn(model: ModelOperation): WrittenCall | undefined {
  const text = textOf(model.output)
  const call = text === undefined ? undefined : writtenCallOf(text)
  // A root span ends its trace. A block of code in it is an answer, unless the prompt asks for calls in that form.
  const isAnswer = call?.cue !== undefined && model.parentSpanId === '' && !promptNames(model, call.cue)
  return isAnswer ? undefined : call
}

function repeatedCodeOf(model: ModelOperation, before: ModelOperation | undefined): string | undefined {
  if (before?.traceId !== model.traceId || model.parentSpanId === '') return undefined
  const code = closingCodeOf(textOf(model.output) ?? '')
  return code !== undefined && code === closingCodeOf(textOf(before.output) ?? '') ? code : undefined
}

function promptNames({ instructions, input }: ModelOperation, cue: string): boolean {
  return (instructions ?? textOf(input?.filter(({ role }) => role === 'system')) ?? '').includes(cue)
}
