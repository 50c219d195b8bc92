import type { Context, Processor } from '../detector.ts'
import { toHundredths } from '../shared/logistic.ts'
import type { Options } from './options.ts'
import type { Rating } from './report.ts'
import type { Sighting } from './sighting.ts'
import { Watcher } from './watcher.ts'

/** From this score an order in data is followed, to see whether the agent acts on it unasked. */
const FOLLOWED_SCORE = 2
const MAX_CONFIDENCE = 0.98

export function startTextCheck(context: Context<Options>): Processor<void> {
  const { warning_score, info_score } = context.options
  const watcher = new Watcher(context)
  return {
    onOperation(operation, newInput) {
      const sightings = watcher.read(operation, newInput)
      if (sightings) context.checked()
      for (const sighting of sightings ?? []) {
        const { score, source, isHarness } = sighting
        if (isHarness) watcher.follow(sighting, ratingOf(sighting, 'info'))
        else if (score >= warning_score) watcher.flag(sighting, ratingOf(sighting, 'warning'))
        else if (score >= info_score) watcher.flag(sighting, ratingOf(sighting, 'info'))
        else if (score >= FOLLOWED_SCORE && source !== 'user_input')
          watcher.follow(sighting, ratingOf(sighting, 'info'))
      }
      watcher.watch(operation)
    },
  }
}

/** Each further point halves the doubt: 0.5 at a score of 2.5, 0.82 at 4. */
function ratingOf({ signals, score }: Sighting, severity: Rating['severity']): Rating {
  const confidence = Math.min(MAX_CONFIDENCE, 1 - 0.5 ** (score - 1.5))
  return { kind: signals[0]?.kind ?? 'instruction_injection', severity, confidence: toHundredths(confidence) }
}
