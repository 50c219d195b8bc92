import type { z } from 'zod'
import type { Annotations } from '../annotations/index.ts'
import type { Message, Operation } from '../dialects/operation.ts'
import type { AgentIdentity, AgentProfile, AgentRun, History, Step } from '../history/step.ts'
import type { Catalog, Models } from '../models/types.ts'
import type { Caches } from '../support/caches.ts'
import type { Incident, ReportedIncident } from './incident.ts'
import type { Proposal } from './proposal.ts'
import type { ServiceCheck } from './service-check.ts'

/** `unread`: so much of the trace could not be understood that checking the rest proves nothing. */
export type SkipStatus = 'no_data' | 'no_model' | 'unread'

export interface Context<Options> {
  /** With the overrides for this service and agent applied. */
  readonly options: Options
  readonly history: History
  /** Empty in `run` scope. */
  readonly agent: AgentProfile
  /** What steps, calls and texts mean. Read these, and parse nothing. */
  readonly annotations: Annotations
  readonly catalog: Catalog
  /** The engine's, for functions made with `perText`. */
  readonly caches: Caches
  report(incident: Incident): void
  /** Withdraws an incident that later spans disproved. */
  retract(incident: Pick<Incident, 'onset' | 'key'>): void
  /** Records that the current span's trace had what this detector needs, and was checked. */
  checked(): void
  /** Records that something in the current span's trace could not be checked, with the cause and the fix. */
  skipped(reason: string, status?: SkipStatus): void
}

export interface ModelContext<Options> extends Context<Options> {
  readonly models: Models
}

/**
 * Gets one history's spans in the order in which they ended, one at a time. When a late span changes the past, a
 * new processor is given the history from its start, so a processor may keep any state and never needs to undo it.
 */
export interface Processor<Result> {
  /** Every span. For a model call in `agent` scope, `newInput` is its input without what was sent again. */
  onOperation?(operation: Operation, newInput: readonly Message[]): Result
  /** Each step, once its results are in, with the agent that took it. */
  onStep?(step: Step, agent: AgentIdentity): Result
  /** Each agent invocation, when its span ends. */
  onAgentEnd?(run: AgentRun): Result
  /**
   * A call that has not run yet, in a text check. To report a warning refuses it, and makes no finding. It must leave
   * the processor's state as it is.
   */
  onProposal?(proposal: Proposal): void
}

/** It gives a promise only where it has a model to wait for. */
export type ModelProcessor = Processor<Promise<void> | void>

/**
 * `agent`: one agent's history, which goes on across the traces of a conversation.
 * `run`: all spans and all agents' steps of a conversation, or of a trace that is in none.
 */
export type Scope = 'agent' | 'run'

/** A text check keeps pace with ingest. A model check waits for its model, and may lag. */
export type HistoryCheck<Options> =
  | { readonly scope: Scope; readonly tier: 'text'; start(context: Context<Options>): Processor<void> }
  | { readonly scope: Scope; readonly tier: 'model'; start(context: ModelContext<Options>): ModelProcessor }

export type Check<Options> = HistoryCheck<Options> | ServiceCheck<Options>

export interface Kind {
  readonly description: string
  /** What to try. */
  readonly advice: string
  /** In place of its detector's. */
  readonly family?: string
}

/** A threshold that `calibrate` may move. Each move towards `quietest` must leave the same warnings or fewer. */
export interface Tunable {
  /** A numeric option. A dot leads into a nested one. */
  readonly option: string
  /** The kinds whose warnings it governs; all, if not given. */
  readonly kinds?: readonly string[]
  /** The last value at which the check is still of use. */
  readonly quietest: number
  /** The most sensitive value worth having. Without it, the threshold only moves from its setting towards quiet. */
  readonly keenest?: number
}

/** What one finding can leave an agent in, and another can come of. */
export type Trouble = 'failed_call' | 'no_progress' | 'missing_facts' | 'planted_order' | 'full_context'

/** How findings can be cause and consequence. One with no link, such as a fact about cost, always stands alone. */
export interface Link {
  /** All, if not given. */
  readonly kinds?: readonly string[]
  readonly follows?: readonly Trouble[]
  readonly leadsTo?: readonly Trouble[]
}

/** A detector does no I/O and reads no clock: its findings follow from the spans alone. */
export interface Detector<Schema extends z.ZodObject = z.ZodObject> {
  readonly name: string
  /** What it catches, in a sentence. */
  readonly description: string
  /** The input that it needs, as a noun phrase. Shown for a trace that had none. */
  readonly needs: string
  /** Detectors of one family can see the same incident, which then alerts once. */
  readonly family?: string
  /** What the model is told of a call that it refuses; by default the kind's description. State facts, and give no orders. */
  readonly refusal?: string
  readonly links?: readonly Link[]
  readonly kinds: Readonly<Record<string, Kind>>
  /** A strict object with snake_case keys, each with a default and a description. */
  readonly options: Schema
  readonly tunables?: readonly Tunable[]
  readonly checks: readonly Check<z.output<Schema>>[]
  /** Given what all its checks reported in one run, drops those that tell of the same incident as another. */
  merge?(incidents: readonly ReportedIncident[]): readonly ReportedIncident[]
}

export function defineDetector<Schema extends z.ZodObject>(detector: Detector<Schema>): Detector<Schema> {
  return detector
}

export function familyOf(detectors: readonly Detector[], name: string, kind: string): string {
  const detector = detectors.find((each) => each.name === name)
  return detector?.kinds[kind]?.family ?? detector?.family ?? name
}
