import { textOf } from '../dialects/message-text.ts'
import type { AgentOperation, Message, ModelOperation, Operation, ToolOperation } from '../dialects/operation.ts'
import { toMs } from '../support/time.ts'
import { NewInput } from './new-input.ts'
import { callOfSpan, OpenStep } from './open-step.ts'
import { exchangeBetween, resultTurnsOf } from './result-turns.ts'
import type { AgentIdentity, AgentRun, Step } from './step.ts'
import { followsRequest } from './step.ts'

/** What a detector is told, in order. */
export type HistoryEvent =
  | { readonly type: 'operation'; readonly operation: Operation; readonly newInput: readonly Message[] }
  | { readonly type: 'step'; readonly operation: Operation; readonly step: Step; readonly agent: AgentIdentity }
  | { readonly type: 'agent'; readonly operation: Operation; readonly run: AgentRun }

export const NO_INPUT: readonly Message[] = []

/** Turns one agent's spans, given in order, into steps. A step never changes once it is out. */
export class StepBuilder {
  readonly events: HistoryEvent[] = []
  /** For each span, how many events there were once it had been added. */
  readonly eventCounts: number[] = []
  /** Each finished invocation, by its agent's span. */
  readonly runs = new Map<Operation, AgentRun>()
  /** The last that is out. */
  lastStep: Step | undefined
  private readonly newInput = new NewInput()
  private readonly answeredInMessages = new Set<string>()
  private open: OpenStep | undefined
  private stepsSinceAgent: Step[] = []
  private stepCount = 0
  private lastModel: ModelOperation | undefined
  private busyUntilNs: bigint | undefined

  constructor(private readonly agent: AgentIdentity) {}

  /** The step that still waits for results, as it stands. No detector has been told of it. */
  get unfinished(): Step | undefined {
    return this.open && { ...contentOf(this.open), index: this.stepCount, previous: this.lastStep, idleMs: 0 }
  }

  /** What would be new in a model call, and what it would make of the unfinished step, if it came next. Nothing changes. */
  preview(model: ModelOperation | undefined): { newInput: readonly Message[]; waiting: Step | undefined } {
    const { open, unfinished } = this
    const newInput = model ? this.newInput.peek(model) : NO_INPUT
    if (!model || !open || !unfinished) return { newInput, waiting: unfinished }
    const copy = new OpenStep(open.model, open.newInput, undefined)
    copy.calls.splice(0, copy.calls.length, ...open.calls)
    copy.takeResults(model, newInput)
    return { newInput, waiting: { ...unfinished, calls: copy.madeCalls } }
  }

  add(operation: Operation): void {
    const endsTrace = operation.kind === 'other' && operation.parentSpanId === ''
    if (endsTrace && this.open?.waitsOnWrittenCall) this.close()
    if (operation.kind === 'model') this.addModel(operation)
    else if (operation.kind === 'agent') this.addAgent(operation)
    else this.events.push({ type: 'operation', operation, newInput: NO_INPUT })
    if (operation.kind === 'tool') this.addTool(operation)
    if (operation.kind === 'retrieval')
      this.emit({ first: operation, last: operation, retrieval: operation, calls: [], newInput: NO_INPUT })
    this.eventCounts.push(this.events.length)
  }

  private addModel(model: ModelOperation): void {
    const { open } = this
    const asked = [...(open?.calls ?? [])]
    const newInput = this.takeResults(model, this.newInput.next(model))
    const before = this.lastModel
    this.lastModel = model
    if (open) this.close(open.calls.some((call, index) => call.result !== asked[index]?.result) ? model : undefined)
    this.events.push({ type: 'operation', operation: model, newInput })
    this.open = new OpenStep(model, newInput, before)
    if (this.open.isComplete) this.close(model)
  }

  /** Gives the calls before this one their results, and returns its input with the turns that brought them marked. */
  private takeResults(model: ModelOperation, messages: readonly Message[]): readonly Message[] {
    const { open, lastStep, lastModel } = this
    open?.takeResults(model, messages)
    const { calls = [], traceId } = open
      ? { calls: open.calls, traceId: open.model.traceId }
      : { calls: lastStep?.calls, traceId: lastStep?.first.traceId }
    if (calls.length === 0 || open?.mayBeAnsweredBy(model, messages) === false) return messages
    const wasAsked = open !== undefined || followsRequest(lastStep)
    // A tool that the program runs before it prompts the model, such as one that loads a profile, answers no call.
    if (!wasAsked && lastModel?.traceId !== model.traceId) return messages
    const exchange = exchangeBetween(lastModel, model)
    // Where tools have spans and the trace has ended, the next trace opens with a person's turn.
    const expectsResults = wasAsked && exchange.keepsHistory && (open !== undefined || traceId === model.traceId)
    const turns = resultTurnsOf({ ...exchange, expectsResults, calls, messages })
    open?.takeTurns(model, turns)
    if (turns.length === 0) return messages
    return messages.map((message) => {
      const turn = turns.find((each) => each.message === message)
      if (!turn) return message
      return {
        hash: message.hash,
        role: 'tool',
        parts: turn.added === undefined ? message.parts : [{ type: 'text', text: turn.added }],
      }
    })
  }

  private addTool(tool: ToolOperation): void {
    const wasAnswered = tool.callId !== undefined && this.answeredInMessages.delete(tool.callId)
    if (this.open?.takeSpan(tool, wasAnswered)) {
      if (this.open.isComplete) this.close(tool)
    } else if (!wasAnswered) {
      this.emit({ first: tool, last: tool, calls: [callOfSpan(tool)], newInput: NO_INPUT })
    }
  }

  private addAgent(agent: AgentOperation): void {
    this.close()
    const run = { operation: agent, steps: this.stepsSinceAgent.filter((step) => step.first.traceId === agent.traceId) }
    this.stepsSinceAgent = this.stepsSinceAgent.filter((step) => step.first.traceId !== agent.traceId)
    this.runs.set(agent, run)
    this.events.push({ type: 'operation', operation: agent, newInput: NO_INPUT })
    this.events.push({ type: 'agent', operation: agent, run })
  }

  private close(completedBy?: Operation): void {
    if (!this.open) return
    const content = contentOf(this.open, completedBy)
    this.open = undefined
    for (const { id, source } of content.calls)
      if (source?.kind === 'model' && id !== undefined) this.answeredInMessages.add(id)
    this.emit(content)
  }

  private emit(content: Omit<Step, 'index' | 'idleMs'>): void {
    const { first, calls } = content
    // Of some model calls only the end is logged. The time since a tool's result is then the model's, and no pause.
    const lacksStart = first.kind === 'model' && first.startNs === first.endNs && !first.output
    const since = lacksStart && this.stepsSinceAgent.at(-1)?.calls.length ? undefined : this.busyUntilNs
    const idleMs = since === undefined ? 0 : Math.max(0, toMs(first.startNs - since))
    for (const span of [first, ...calls.map((call) => call.source)]) {
      const isOwn = span === first || span?.kind === 'tool'
      if (span && isOwn && span.endNs > (this.busyUntilNs ?? -1n)) this.busyUntilNs = span.endNs
    }
    // The spread comes last: one that comes first gives each step a hidden class of its own, which slows every reader.
    const step = { index: this.stepCount++, previous: this.lastStep, idleMs, ...content }
    this.lastStep = step
    this.stepsSinceAgent.push(step)
    this.events.push({ type: 'step', operation: step.last, step, agent: this.agent })
  }
}

function contentOf(
  { model, madeCalls: calls, newInput }: OpenStep,
  completedBy?: Operation,
): Omit<Step, 'index' | 'idleMs'> {
  return {
    first: model,
    last: completedBy ?? calls.findLast((call) => call.source?.kind === 'tool')?.source ?? model,
    model,
    calls,
    text: textOf(model.output),
    reasoning: textOf(model.output, 'reasoning'),
    newInput,
    userInput: textOf(newInput.filter((message) => message.role === 'user')),
  }
}
