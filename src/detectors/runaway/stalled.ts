import { excerpt, plural } from '../../support/text.ts'
import type { SilenceCheck } from '../service-check.ts'
import type { Options } from './options.ts'

const MS_PER_MINUTE = 60_000
/** A slow tool, or a wait for a person's approval, looks the same. */
const CONFIDENCE = 0.7

export const stalled: SilenceCheck<Options> = {
  scope: 'service',
  on: 'silence',
  kind: 'stalled',
  afterMs: (options) => options.stalled_minutes * MS_PER_MINUTE,
  // Where root spans are sampled away or go elsewhere, silence means nothing.
  appliesTo: ({ ended, abandoned }, options) =>
    ended >= options.stalled_min_runs && ended >= options.stalled_ended_share * (ended + abandoned),
  describe({ last }, endings, { stalled_minutes: minutes }) {
    const lastName = excerpt(last.name, 80)
    const silence = Number.isInteger(minutes) ? plural(minutes, 'minute') : `${minutes} minutes`
    return {
      severity: 'warning',
      confidence: CONFIDENCE,
      message: `The run has not ended, and has sent nothing for ${silence} since "${lastName}".`,
      evidence: {
        last_span: lastName,
        stalled_minutes: minutes,
        service_runs_ended: endings.ended,
        service_runs_abandoned: endings.abandoned,
      },
    }
  },
}
