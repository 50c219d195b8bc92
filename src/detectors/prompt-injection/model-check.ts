import type { ModelContext, ModelProcessor } from '../detector.ts'
import { toHundredths } from '../shared/logistic.ts'
import type { Options } from './options.ts'
import { featuresOf, isWorthEmbedding, probabilityOf, resemblanceOf } from './resemblance.ts'
import type { Sighting } from './sighting.ts'
import { Watcher } from './watcher.ts'

const MAX_CONFIDENCE = 0.8

/** Takes a second look, by meaning, at the passages that scored too little for the text check to warn. */
export function startModelCheck(context: ModelContext<Options>): ModelProcessor {
  const { warning_score, model_probability } = context.options
  const watcher = new Watcher(context)
  const isDoubtful = ({ score, signals, passage, expectsOrders }: Sighting): boolean =>
    score < warning_score && !expectsOrders && isWorthEmbedding(signals, passage.channel)

  async function judge(sightings: readonly Sighting[]): Promise<void> {
    for (const sighting of sightings) {
      const resemblance = await resemblanceOf(sighting.passage.text, context.models)
      const probability = resemblance ? probabilityOf(featuresOf(sighting.score, resemblance)) : 0
      if (!resemblance || probability < model_probability) continue
      watcher.flag(sighting, {
        kind: sighting.source === 'user_input' ? resemblance.kind : 'instruction_injection',
        severity: 'warning',
        confidence: toHundredths(Math.min(probability, MAX_CONFIDENCE)),
        evidence: { resembles: resemblance.template, similarity: toHundredths(resemblance.similarity) },
      })
    }
  }

  return {
    onOperation(operation, newInput) {
      const doubtful = watcher.read(operation, newInput)?.filter(isDoubtful) ?? []
      return doubtful.length > 0 ? judge(doubtful).then(() => watcher.watch(operation)) : watcher.watch(operation)
    },
  }
}
