import { defineDetector } from '../detector.ts'
import { type Answer, AnswerFinder, isComparable, isWrittenInEnglish } from '../shared/sources/answers.ts'
import { type Fault, NEEDS_SOURCES, NOT_ENGLISH, reportFaults } from '../shared/sources/faults.ts'
import { coverageFaults } from './coverage.ts'
import { dateFaults } from './dates.ts'
import { figureFaults } from './numbers.ts'
import { type GroundingOptions, groundingOptions } from './options.ts'

/** A figure that nothing explains costs a whole search, and past this many the answer is known to be wrong. */
const ENOUGH_FAULTS = 20

export const grounding = defineDetector({
  name: 'grounding',
  description: "Figures and dates in an answer that the run's documents, tool results and prompt do not give.",
  needs: NEEDS_SOURCES,
  family: 'support',
  links: [{ follows: ['missing_facts'] }],
  kinds: {
    number: {
      description: 'A figure that is neither a rounding of one in the sources nor computed from them.',
      advice: 'Compare the figure with the passage. Have the model quote figures, and give it a tool for arithmetic.',
    },
    attribution: {
      description: 'A figure that the sources give for another entity.',
      advice: 'Keep the name of the entity in every chunk, so that no figure stands under a bare "it" or "its".',
    },
    date: {
      description: 'A date or time of day that is in no source.',
      advice: "Compare the date with the passage. If the model must work out dates, put today's date in the prompt.",
    },
    coverage: {
      description: "Too few of an answer's claims map to a source.",
      advice: 'Check that the documents reach the prompt, and tell the model to say so when they hold no answer.',
    },
  },
  options: groundingOptions,
  tunables: [
    { option: 'tolerance', kinds: ['number'], quietest: 0.2 },
    { option: 'min_coverage', kinds: ['coverage'], quietest: 0.05 },
  ],
  checks: [
    {
      scope: 'run',
      tier: 'text',
      start(context) {
        const finder = new AnswerFinder(context)
        return {
          onOperation(operation) {
            const answer = finder.next(operation)
            if (!answer) return
            context.checked()
            if (!answer.isStrict && !answer.claims.some(({ text }) => /\p{Nd}/u.test(text))) return
            if (answer.isStrict && !isComparable(answer)) context.skipped(NOT_ENGLISH)
            reportFaults(context, answer, groundingFaults(answer, context.options))
          },
        }
      },
    },
  ],
})

export function groundingFaults(answer: Answer, options: GroundingOptions): Fault[] {
  const isInEnglish = isWrittenInEnglish(answer)
  const faults: Fault[] = []
  for (const claim of answer.claims.filter(({ isStatement }) => isStatement)) {
    if (faults.length >= ENOUGH_FAULTS) break
    faults.push(...figureFaults(answer, claim, options.tolerance, isInEnglish), ...dateFaults(answer, claim))
  }
  return answer.isStrict && isComparable(answer) ? [...faults, ...coverageFaults(answer, options)] : faults
}
