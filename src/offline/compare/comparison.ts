import type { Severity } from '../../detectors/incident.ts'
import type { Group, Measure, Side } from '../../store/comparisons.ts'
import type { Estimate } from '../../support/statistics.ts'

/** `unchanged`: chance explains any difference. */
export type Direction = 'rose' | 'fell' | 'unchanged'

/** The share of a set's runs that have a finding, with its 95% interval. */
export interface Rate extends Estimate {
  readonly runs: number
  /** The ids of a few of their traces. */
  readonly examples: readonly string[]
}

export interface RateChange extends Readonly<Record<Side, Rate>> {
  /** `severity`: any finding that bad. `kind`: a kind that has several subjects. `pattern`: a kind and a subject. */
  readonly scope: Group['scope']
  /** Null for the scope `severity`. */
  readonly detector: string | null
  readonly kind: string | null
  readonly subject: string | null
  /** For the scope `severity`, the least that counts. Otherwise the worst that was seen. */
  readonly severity: Severity
  readonly change: Direction
  /** The chance of such a rise, if the sets were alike. */
  readonly p_value: number
  /** Of a pattern that rose, what its first example says. */
  readonly message: string | null
}

/** The mean for each run. Null where no run's value is known. */
export interface MeasureChange extends Readonly<Record<Side, Estimate | null>> {
  readonly measure: Measure
  readonly difference: Estimate | null
  readonly change: Direction
}

export interface NameChanges {
  readonly added: readonly string[]
  readonly removed: readonly string[]
}

/** The lines of an agent's system prompt that most runs of one set have, and most of the other lack. */
export interface PromptChange extends NameChanges {
  readonly agent: string | null
  /** Changed lines that are not listed. */
  readonly omitted: number
}

/** What the agents ran with, where that differs. The texts come from spans, so they are untrusted. */
export interface Differences {
  /** The share of traces that called each model. Empty where the sets use the same ones about as much. */
  readonly models: readonly ({ readonly model: string } & Readonly<Record<Side, number>>)[]
  readonly agents: NameChanges
  readonly prompts: readonly PromptChange[]
  /** By their definitions, or else by what was called. `changed`: its description or its parameters. */
  readonly tools: NameChanges & { readonly changed: readonly string[] }
  /** Whether both sets had a system prompt to compare. */
  readonly has_prompts: boolean
}

/** Two sets of runs side by side. A run is a conversation, or a trace that is in none. */
export interface Comparison extends Readonly<Record<Side, { readonly name: string; readonly runs: number }>> {
  /** Findings count from this severity on. */
  readonly severity: Severity
  /** Whether any of `rates` rose. For sets that differ by chance alone, at most one time in twenty. */
  readonly has_risen: boolean
  /** The `p_value` at or below which a rate rose. */
  readonly threshold: number
  /** Whether there are enough runs for any rise to show. */
  readonly has_enough_runs: boolean
  /** Those that rose come first. */
  readonly rates: readonly RateChange[]
  readonly measures: readonly MeasureChange[]
  readonly differences: Differences
  /** Why a lack of findings proves nothing, such as content that was not captured. */
  readonly unjudged: readonly string[]
}
