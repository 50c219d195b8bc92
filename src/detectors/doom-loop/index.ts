import type { Operation } from '../../dialects/operation.ts'
import { defineDetector } from '../detector.ts'
import type { ReportedIncident } from '../incident.ts'
import { doomLoopOptions } from './options.ts'
import { Reworded } from './reworded.ts'
import { Verbatim } from './verbatim.ts'

const VERBATIM_KINDS = ['literal', 'cyclic']

export const doomLoop = defineDetector({
  name: 'doom_loop',
  description: 'A model that spirals inside one answer, or across several, returning to what it has already said.',
  needs: "the text or reasoning of a model's output",
  family: 'repetition',
  links: [{ follows: ['no_progress'], leadsTo: ['no_progress'] }],
  kinds: {
    literal: {
      description: 'One phrase, again and again.',
      advice:
        'Cap the output tokens and retry. Greedy decoding invites this: raise the temperature, or set a frequency ' +
        'or repetition penalty.',
    },
    cyclic: {
      description: 'The same few sentences in turn, word for word.',
      advice:
        'Cap the reasoning tokens and retry at a higher temperature. The sentences that repeat show what the model ' +
        'cannot decide: settle that in the prompt.',
    },
    paraphrastic: {
      description: 'One thought, or a few, reworded again and again.',
      advice:
        'Lower the reasoning effort or cap its tokens, and tell the model to commit to an answer or say what it ' +
        'lacks. A repetition penalty does not stop this.',
    },
  },
  options: doomLoopOptions,
  tunables: [
    { option: 'min_returns', kinds: VERBATIM_KINDS, quietest: 34 },
    { option: 'copied_characters', kinds: VERBATIM_KINDS, quietest: 3400 },
    { option: 'epsilon', kinds: ['paraphrastic'], quietest: 0.01, keenest: 0.35 },
    { option: 'circling_confidence', kinds: ['paraphrastic'], quietest: 1 },
  ],
  checks: [
    { scope: 'agent', tier: 'text', start: (context) => new Verbatim(context) },
    { scope: 'agent', tier: 'model', start: (context) => new Reworded(context) },
  ],
  merge: oneForEachCall,
})

/** Both tiers can see one loop. The graver finding stands, and of two alike the text tier's, which comes first. */
function oneForEachCall(incidents: readonly ReportedIncident[]): ReportedIncident[] {
  const taken = new Set<Operation>()
  const weakLast = incidents.toSorted((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'))
  return weakLast.filter(({ onset, firstAt, at }) => {
    const calls = [onset, firstAt, at]
    if (calls.some((call) => taken.has(call))) return false
    for (const call of calls) taken.add(call)
    return true
  })
}
