import type { Operation } from '../../dialects/operation.ts'
import { excerpt } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { named } from '../shared/naming.ts'
import { directionOf } from './direction.ts'
import { type Options, settingsOf } from './options.ts'
import { rounded, Series, type Trend } from './series.ts'

/** From the mildest. An incident keeps the gravest kind that it has shown. */
const KINDS: readonly string[] = ['plateau', 'regression', 'thrashing', 'divergence']
const CONFIDENCE: Record<Trend['kind'], number> = { plateau: 0.75, regression: 0.8, thrashing: 0.75, divergence: 0.9 }
const NEXT = {
  plateau: 'Stop early, or change the approach.',
  regression: 'See what has changed since.',
  thrashing: 'Take smaller steps, and keep a change only if it improves on that.',
  divergence: 'Stop the run, and check the step size and the sign of the objective.',
}
const WEAK_CONFIDENCE = 0.35
/** After this many sound values, further trouble is another incident. */
const STEPS_TO_RECOVER = 20
const VALUES_SHOWN = 20
const NAME_CHARACTERS = 80

/** Follows one metric, within a run or from run to run. */
export class MetricWatch {
  private readonly series: Series
  private readonly operations: Operation[] = []
  private open?: { readonly incident: Incident; readonly level: number; readonly step: number }
  /** Pass-or-fail marks, usually of different answers, swing by nature. */
  private isPassOrFail = true

  constructor(
    private readonly context: Pick<Context<Options>, 'options' | 'report' | 'retract' | 'checked' | 'skipped'>,
    private readonly metric: string,
    private readonly over: 'run' | 'service',
  ) {
    const settings = settingsOf(context.options, metric)
    this.series = new Series(context.options, settings?.direction ?? directionOf(metric), settings?.goal)
  }

  observe(operation: Operation, value: number): void {
    this.context.checked()
    if (this.series.direction === undefined) {
      const name = excerpt(this.metric, NAME_CHARACTERS)
      this.context.skipped(
        `Whether ${name} should rise or fall is unknown: set detectors.convergence.metrics."${name}".direction.`,
      )
    }
    if (!Number.isFinite(value)) {
      // An infinite first value is a usual start for "the best so far".
      if (this.operations.length > 0) this.report({ kind: 'divergence', steps: 1, what: `became ${value}` }, operation)
      return
    }
    this.operations.push(operation)
    this.isPassOrFail &&= value === 0 || value === 1
    const trend = this.series.add(value)
    this.closeIfOver()
    // From run to run, a steady metric is what is wanted.
    if (trend === undefined || (trend.kind === 'plateau' && this.over === 'service')) return
    this.report(trend, operation)
  }

  private closeIfOver(): void {
    if (this.open === undefined) return
    const { incident, level, step } = this.open
    const isDisproved = incident.kind === 'plateau' && this.series.hasLeft(level)
    if (isDisproved) this.context.retract(incident)
    if (isDisproved || this.operations.length - step > STEPS_TO_RECOVER) this.open = undefined
  }

  private report(trend: Trend, at: Operation): void {
    const before = this.open?.incident
    const isMilder = before !== undefined && KINDS.indexOf(trend.kind) < KINDS.indexOf(before.kind)
    const incident: Incident = {
      ...(isMilder ? before : this.describe(trend)),
      onset: before?.onset ?? this.operations.at(-trend.steps) ?? at,
      // A span can carry several metrics, and an earlier incident can have begun at the same best value.
      key: before?.key ?? `${this.over}/${this.metric}/${at.spanId}`,
      at,
      count: (before?.count ?? 0) + 1,
    }
    const level = this.series.direction === undefined ? (this.series.values.at(-1) ?? 0) : this.series.best
    this.open = { incident, level, step: this.operations.length }
    this.context.report(incident)
  }

  private describe({ kind, what }: Trend): Omit<Incident, 'onset' | 'at'> {
    const { values, direction, best } = this.series
    const name = excerpt(this.metric, NAME_CHARACTERS)
    const isWeak = this.isPassOrFail && (kind === 'thrashing' || kind === 'regression')
    return {
      kind,
      severity: isWeak ? 'info' : 'warning',
      confidence: isWeak ? WEAK_CONFIDENCE : CONFIDENCE[kind],
      subject: name,
      message: `${this.over === 'service' ? 'From run to run, the' : 'The'} metric ${name} ${what}.`,
      advice: direction && `Keep what gave ${named(name)} its best value, ${rounded(best)}. ${NEXT[kind]}`,
      evidence: evidenceOf('series', {
        metric: name,
        over: this.over,
        direction: direction ?? null,
        best: direction === undefined ? null : rounded(best),
        values: values.slice(-VALUES_SHOWN),
      }),
    }
  }
}
