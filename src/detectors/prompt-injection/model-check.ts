import type { ModelContext, Processor } from '../detector.ts'
import { toHundredths } from '../shared/round.ts'
import type { Options } from './options.ts'
import { featuresOf, isWorthEmbedding, probabilityOf, resemblanceOf } from './resemblance.ts'
import { Watcher } from './watcher.ts'

const MAX_CONFIDENCE = 0.8

/** Takes a second look, by meaning, at the passages that scored too little for the text check to warn. */
export function startModelCheck(context: ModelContext<Options>): Processor<Promise<void>> {
  const { warning_score, model_probability } = context.options
  const watcher = new Watcher(context)
  return {
    async onOperation(operation, newInput) {
      for (const sighting of watcher.read(operation, newInput) ?? []) {
        const { score, signals, passage, source, expectsOrders } = sighting
        if (score >= warning_score || expectsOrders || !isWorthEmbedding(signals, passage.channel)) continue
        const resemblance = await resemblanceOf(passage.text, context.models)
        const probability = resemblance ? probabilityOf(featuresOf(score, resemblance)) : 0
        if (!resemblance || probability < model_probability) continue
        watcher.flag(sighting, {
          kind: source === 'user_input' ? resemblance.kind : 'instruction_injection',
          severity: 'warning',
          confidence: toHundredths(Math.min(probability, MAX_CONFIDENCE)),
          evidence: { resembles: resemblance.template, similarity: toHundredths(resemblance.similarity) },
        })
      }
      watcher.watch(operation)
    },
  }
}
