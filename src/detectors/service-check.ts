import type { Operation } from '../dialects/operation.ts'
import type { Incident } from './incident.ts'

/** A check in `service` scope sees many runs, in summary. It runs in one place, apart from the runs' own checks. */
export type ServiceCheck<Options> = SeriesCheck<Options> | SilenceCheck<Options>

/** A run's last value of a metric, and the span that gave it. */
export interface RunValue {
  readonly operation: Operation
  readonly value: number
}

export interface SeriesContext<Options> {
  readonly options: Options
  report(incident: Incident): void
  retract(incident: Pick<Incident, 'onset' | 'key'>): void
}

/** Follows a metric from run to run. Its findings' evidence gets `over: 'service'` and the `metric`. */
export interface SeriesCheck<Options> {
  readonly scope: 'service'
  readonly tier?: never
  readonly on: 'series'
  /** Whether each ended trace's last value of this metric should be kept. */
  follows(metric: string, options: Options): boolean
  /** Gets all of a service's values of one metric, oldest first, whenever there are more. */
  check(metric: string, runs: readonly RunValue[], context: SeriesContext<Options>): void
}

/** A trace whose root span has not arrived. */
export interface SilentRun {
  /** The span that ended last. */
  readonly last: Operation
  readonly spans: number
}

/** How a service's earlier runs have turned out. */
export interface Endings {
  readonly ended: number
  /** Open, and silent for twice `afterMs`. The margin keeps many runs that hang at once from looking normal. */
  readonly abandoned: number
}

/**
 * Judges open runs that have gone silent. Only `serve` has the clock for it. Its findings' evidence gets the run's
 * number of `spans`, and any further span retracts them.
 */
export interface SilenceCheck<Options> {
  readonly scope: 'service'
  readonly tier?: never
  readonly on: 'silence'
  /** The kind of its findings, which no other check of the detector may report. */
  readonly kind: string
  afterMs(options: Options): number
  /** Whether silence means anything in a service whose runs end like this. */
  appliesTo(endings: Endings, options: Options): boolean
  describe(run: SilentRun, endings: Endings, options: Options): Omit<Incident, 'kind' | 'onset' | 'key' | 'at'>
}
