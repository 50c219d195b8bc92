import type { Operation } from '../dialects/operation.ts'
import type { Fields } from './evidence.ts'

export const SEVERITIES = ['info', 'warning', 'critical'] as const
/** `info` is worth a look, `warning` is probably wrong, `critical` needs action now. */
export type Severity = (typeof SEVERITIES)[number]

/** What a detector saw. Reporting the same `onset` and `key` again updates it: one incident, one finding. */
export interface Incident {
  readonly kind: string
  readonly severity: Severity
  /** Of findings at 0.9, about nine in ten are right. */
  readonly confidence: number
  /** Where it began. With `key`, this makes the finding's id. */
  readonly onset: Operation
  /** Tells apart incidents that begin at one span. */
  readonly key?: string
  /** The span at which it shows now. The first one reported becomes the finding's span. */
  readonly at: Operation
  /** The tool, model, field or metric concerned. Findings are grouped by it. */
  readonly subject?: string
  readonly message: string
  /** With a `type`, from `evidenceOf`, it is shown in a view of its own. Otherwise its fields are listed. */
  readonly evidence: Fields
  /** In place of the kind's own advice. */
  readonly advice?: string
  /** How often it has happened; 1 if not given. */
  readonly count?: number
  readonly wastedTokens?: number
  readonly wastedUsd?: number
  /** Whether any of the waste was reckoned, and not reported by the spans. */
  readonly isWasteEstimated?: boolean
  /** The spans that the waste is made of. Without it, it is taken to be the last spending up to `at`. */
  readonly bill?: readonly Charge[]
}

/** What one span adds to an incident's waste. */
export interface Charge {
  readonly operation: Operation
  readonly tokens?: number
  readonly usd?: number
}

/** An incident in its latest state, with the span at which it was first reported. */
export interface ReportedIncident extends Incident {
  readonly firstAt: Operation
}

/** Equal for reports of one incident. */
export function incidentKey({ onset, key }: Pick<Incident, 'onset' | 'key'>): string {
  return `${onset.traceId} ${onset.spanId} ${key ?? ''}`
}
