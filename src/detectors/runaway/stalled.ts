import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import type { Incident } from '../detector.ts'
import type { Options } from './options.ts'

/** A trace whose root span has not arrived. */
export interface OpenRun {
  /** The span that ended last. */
  readonly last: Operation
  readonly spans: number
  /** When it was last heard from, by the server's clock: a sender's clock may be wrong. */
  readonly heardAtMs: number
}

/** How a service's earlier runs have turned out. */
export interface Endings {
  readonly ended: number
  /** Silent for `abandonedAfterMs`, with no root span. */
  readonly abandoned: number
}

const MS_PER_MINUTE = 60_000
/** A slow tool, or a wait for a person's approval, looks the same. */
const CONFIDENCE = 0.7

export function stalledAfterMs(options: Options): number {
  return options.stalled_minutes * MS_PER_MINUTE
}

/** Later than a stall, so that many runs which hang at once do not make hanging look normal. */
export function abandonedAfterMs(options: Options): number {
  return 2 * stalledAfterMs(options)
}

/** Where root spans are sampled away or go elsewhere, silence means nothing. */
export function normallyEnd({ ended, abandoned }: Endings, options: Options): boolean {
  return ended >= options.stalled_min_runs && ended >= options.stalled_ended_share * (ended + abandoned)
}

export function checkStalled(run: OpenRun, endings: Endings, options: Options, nowMs: number): Incident | undefined {
  const { last, spans, heardAtMs } = run
  if (nowMs - heardAtMs < stalledAfterMs(options) || !normallyEnd(endings, options)) return undefined
  const lastName = excerpt(last.name, 80)
  const minutes = options.stalled_minutes
  const silence = Number.isInteger(minutes) ? plural(minutes, 'minute') : `${minutes} minutes`
  return {
    kind: 'stalled',
    severity: 'warning',
    confidence: CONFIDENCE,
    onset: last,
    key: 'stalled',
    at: last,
    message: `The run has not ended, and has sent nothing for ${silence} since "${lastName}".`,
    evidence: {
      last_span: lastName,
      spans,
      stalled_minutes: minutes,
      service_runs_ended: endings.ended,
      service_runs_abandoned: endings.abandoned,
    },
  }
}
