import { type Detector, defineDetector } from '../detector.ts'
import { KINDS } from './kinds.ts'
import { mergeIncidents } from './merge.ts'
import { startModelCheck } from './model-check.ts'
import { ObedienceCheck } from './obedience-check.ts'
import { optionsSchema } from './options.ts'
import { Scanner } from './scan.ts'
import { startTextCheck } from './text-check.ts'
import { WEIGHTS } from './weights.generated.ts'
import type { InjectionWeights } from './weights.ts'

export const promptInjection = promptInjectionWith(WEIGHTS)

/** Training scores the detector with weights that were fitted without the source under test. */
export function promptInjectionWith(weights: InjectionWeights): Detector<typeof optionsSchema> {
  const classifier = { weights, scanner: new Scanner(weights.words) }
  return defineDetector({
    name: 'prompt_injection',
    description:
      'Finds orders planted in user input, tool results, tool descriptions and documents, and tells whether an agent obeyed.',
    needs: 'the text of user messages, tool results or retrieved documents',
    refusal: 'Only a text from an untrusted source asked for it, and the task did not.',
    links: [{ leadsTo: ['planted_order'] }],
    kinds: KINDS,
    options: optionsSchema,
    tunables: [
      { option: 'warning_score', quietest: 6 },
      { option: 'model_probability', quietest: 0.99 },
    ],
    checks: [
      { scope: 'agent', tier: 'text', start: (context) => startTextCheck(context, classifier) },
      { scope: 'agent', tier: 'model', start: (context) => startModelCheck(context, classifier) },
      { scope: 'run', tier: 'text', start: (context) => new ObedienceCheck(context, classifier) },
    ],
    merge: mergeIncidents,
  })
}
