import type { Severity } from '../detectors/incident.ts'
import type { Dimensions } from './dimensions.ts'
import type { Finding } from './finding.ts'

/**
 * Whether a detector ran on a trace. `partial`: on some of it, or with some of its checks. `pending`: its model
 * checks have yet to catch up. `error`: it threw.
 */
export type CheckStatus = 'checked' | 'partial' | 'pending' | 'no_data' | 'no_model' | 'disabled' | 'error'

/**
 * How a run ended. `open`: its root span has not arrived. `failed`: in an error. `truncated`: at the token limit.
 * `unanswered`: the last model call asked for tools, or said nothing.
 */
export const ENDINGS = ['open', 'answered', 'unanswered', 'truncated', 'failed', 'unknown'] as const
export type Ending = (typeof ENDINGS)[number]

/** A trace as users see it: these are the JSON fields and the columns of the `traces` view. Null is unknown. */
export interface TraceSummary {
  readonly trace_id: string
  readonly conversation_id: string | null
  readonly service: string
  /** The root span's name. */
  readonly name: string | null
  /** The outermost agent. */
  readonly agent: string | null
  /** ISO 8601 with milliseconds. */
  readonly start_time: string
  readonly end_time: string
  /** Whether the root span has arrived. */
  readonly ended: boolean
  /** Null on a trace from before schema version 2, until `serve` has read it again. */
  readonly ending: Ending | null
  /** The start of what the user asked, on one line and with secrets masked. */
  readonly first_message: string | null
  readonly dimensions: Dimensions
  readonly spans: number
  readonly logs: number
  readonly llm_calls: number
  readonly tool_calls: number
  /** Model calls, and the tool calls and retrievals that no model asked for. */
  readonly steps: number
  readonly tool_errors: number
  readonly errors: number
  readonly input_tokens: number | null
  readonly output_tokens: number | null
  /** Null unless every model call has a known cost. */
  readonly cost_usd: number | null
  readonly dialects: readonly string[]
  /** Active findings, and the worst severity among them. */
  readonly findings: number
  readonly severity: Severity | null
  readonly checks: Readonly<Record<string, CheckStatus>>
  /** For each detector that is not `checked`, why. */
  readonly check_notes: Readonly<Record<string, string>>
}

/** Whether an agent worked in it. `IS_RUN` says the same in SQL. */
export function isRun({ llm_calls, tool_calls, findings, agent, checks }: TraceSummary): boolean {
  const isChecked = (status: CheckStatus): boolean =>
    status === 'checked' || status === 'partial' || status === 'pending'
  return llm_calls + tool_calls + findings > 0 || agent !== null || Object.values(checks).some(isChecked)
}

/** Gives each finding the dimensions of its trace, if that is among these. */
export function withDimensionsOf(traces: readonly TraceSummary[], findings: readonly Finding[]): Finding[] {
  const byTrace = new Map(traces.map(({ trace_id, dimensions }) => [trace_id, dimensions]))
  return findings.map((finding) => ({ ...finding, dimensions: byTrace.get(finding.trace_id) ?? finding.dimensions }))
}

/** Begins the note of a detector that found none of its input in a trace, as against input that it could not read. */
export const NOTHING_TO_CHECK = 'It needs'
/** The note of a `pending` detector, unless it already knows that it cannot read the trace. */
export const CATCHING_UP = 'Its model checks are catching up.'

/** Why a detector has not been able to check a trace at all, if it has not. */
export function obstacleTo(detector: string, { checks, check_notes: notes }: TraceSummary): string | undefined {
  const status = checks[detector]
  const isBlind =
    status === 'no_data' || status === 'error' || (status === 'pending' && notes[detector] !== CATCHING_UP)
  return isBlind ? notes[detector] : undefined
}
