import type {
  AgentOperation,
  Failure,
  Message,
  ModelOperation,
  Operation,
  RetrievalOperation,
} from '../dialects/operation.ts'
import { mapDefined } from '../support/arrays.ts'

/** One move of an agent: a model call with the tool calls that it asked for and their results, or such a span alone. */
export interface Step {
  /** Its place in its agent's history, from 0. */
  readonly index: number
  readonly previous?: Step
  /** The span that began it. */
  readonly first: Operation
  /** The span that completed it. Where results came only in messages, that is the next model call. */
  readonly last: Operation
  readonly model?: ModelOperation
  readonly retrieval?: RetrievalOperation
  readonly calls: readonly ToolCall[]
  /** What the model wrote. */
  readonly text?: string
  readonly reasoning?: string
  /** The model's input without the history that was sent again. A turn that brings results has the role `tool`. */
  readonly newInput: readonly Message[]
  /** What `newInput` has in the user's role. The annotations tell who wrote it. */
  readonly userInput?: string
  /** From the end of the step before to the start of this one. */
  readonly idleMs: number
  /** It is that of a `Proposal`, and in no history. */
  readonly isProposed?: boolean
}

export interface ToolCall {
  readonly id?: string
  readonly name: string
  readonly arguments?: string
  readonly result?: string
  readonly error?: Failure
  /** False for a call that was asked for, with no sign that it was carried out. */
  readonly ran: boolean
  /** The model wrote it out in its text, for the framework to parse. */
  readonly isWritten?: boolean
  /** Its own span, or the model call whose input brought its result. */
  readonly source?: Operation
}

/** One finished invocation of an agent. */
export interface AgentRun {
  readonly operation: AgentOperation
  readonly steps: readonly Step[]
}

/** What came before the span or step that a detector is given, in the order in which the spans ended. */
export interface History {
  readonly operations: readonly Operation[]
  readonly steps: readonly Step[]
}

/** Whose step it is. */
export interface AgentIdentity {
  /** Equal for the steps of one history. Namesakes that work side by side have one each. */
  readonly id: string
  /** In `run` scope, once some span gives it. */
  readonly name?: string
  /** In `run` scope: as in its profile. */
  readonly isDelegated?: boolean
}

/** What an agent's own span says of it. That span arrives last; its history is checked again if it brings these. */
export interface AgentProfile {
  readonly description?: string
  readonly instructions?: string
  readonly allowedActions?: readonly string[]
  /** It runs inside a tool call, so its task comes from another agent. */
  readonly isDelegated?: boolean
}

/** Whether a step's calls go back to a model that asked for tools in the same trace. One request may run several. */
export function followsRequest(last: Step | undefined): boolean {
  let step = last
  while (step && !step.model && step.previous?.first.traceId === step.first.traceId) step = step.previous
  return step?.model !== undefined && step.calls.length > 0
}

/** The span that began a step, and those of its tools. */
export function spansOf({ first, calls }: Step): Operation[] {
  return [first].concat(
    mapDefined(calls, ({ source }) => (source?.kind === 'tool' && source !== first ? source : undefined)),
  )
}
