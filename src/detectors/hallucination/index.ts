import { flatMap, mapDefined } from '../../support/arrays.ts'
import { defineDetector, type ModelContext } from '../detector.ts'
import type { ReportedIncident } from '../incident.ts'
import { severityAt } from '../shared/logistic.ts'
import { type Answer, AnswerFinder, isComparable, isWrittenInEnglish } from '../shared/sources/answers.ts'
import {
  claimsShownBy,
  confidenceOf,
  type Fault,
  NEEDS_SOURCES,
  NOT_ENGLISH,
  reportFaults,
} from '../shared/sources/faults.ts'
import { citationFaults } from './citations.ts'
import { contradictionFault } from './contradiction.ts'
import { denialFault } from './denial.ts'
import { inferredFaults } from './inference.ts'
import { madeUpNameFault } from './made-up-names.ts'
import { type HallucinationOptions, hallucinationOptions } from './options.ts'
import { overconfidenceFaults } from './overconfidence.ts'
import { statusFault } from './status.ts'
import { unsupportedFaults } from './unsupported.ts'

const BY_MODEL = ' by model'

export const hallucination = defineDetector({
  name: 'hallucination',
  description: "Claims and citations in an answer that the run's documents, tool results and prompt do not support.",
  needs: NEEDS_SOURCES,
  family: 'support',
  links: [{ follows: ['missing_facts'] }],
  kinds: {
    citation: {
      description: 'A link, paper or numbered reference that no source holds.',
      advice: 'Check that it exists. Have the model cite documents by their ids, and add the links in code.',
    },
    overconfident: {
      description: 'Certainty about something that the sources do not support.',
      advice: 'Tell the model to say what its sources leave open.',
    },
    contradiction: {
      description: 'A claim that a source contradicts.',
      advice: 'Compare the claim with the passage. Fewer and shorter documents, or a stronger model, may help.',
    },
    unsupported: {
      description: 'A claim for which the sources show no support.',
      advice: 'Tell the model to answer from the documents alone, and to say so when they hold no answer.',
    },
  },
  options: hallucinationOptions,
  tunables: [{ option: 'min_probability', kinds: ['unsupported'], quietest: 0.95 }],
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
            if (!(answer.isStrict ? isComparable(answer) : isWrittenInEnglish(answer))) context.skipped(NOT_ENGLISH)
            reportFaults(context, answer, ruleFaults(answer))
          },
        }
      },
    },
    {
      scope: 'run',
      tier: 'model',
      start(context) {
        const finder = new AnswerFinder(context)
        return {
          onOperation(operation) {
            const answer = finder.next(operation)
            if (!answer?.isStrict || !isComparable(answer)) return undefined
            return modelFaults(answer, context).then((faults) => reportFaults(context, answer, faults, BY_MODEL))
          },
        }
      },
    },
  ],
  merge: (incidents) => incidents.filter((incident) => !incidents.some((other) => saysMore(other, incident))),
})

/** The faults that need no model. Most answers of a tool-using agent pass without its sources being read. */
export function ruleFaults(answer: Answer): Fault[] {
  const statements = answer.claims.filter(({ isStatement }) => isStatement)
  const inAnyLanguage = [
    ...flatMap(answer.claims, (claim) => citationFaults(answer, claim)),
    ...mapDefined(statements, (claim) => statusFault(answer, claim) ?? madeUpNameFault(answer, claim)),
  ]
  const inEnglish = [
    ...mapDefined(statements, (claim) => contradictionFault(answer, claim)),
    ...mapDefined(answer.claims, (claim) => denialFault(answer, claim)),
    ...overconfidenceFaults(answer, statements),
  ]
  return inEnglish.length > 0 && isComparable(answer) ? [...inAnyLanguage, ...inEnglish] : inAnyLanguage
}

/** Inference is dear, so it is left for the answers in which nothing else finds fault. */
async function modelFaults(answer: Answer, context: ModelContext<HallucinationOptions>): Promise<Fault[]> {
  const unsupported = await unsupportedFaults(answer, context)
  const isSettled = [...unsupported, ...ruleFaults(answer)].some(
    (fault) => severityAt(confidenceOf(fault)) === 'warning',
  )
  return isSettled ? unsupported : [...unsupported, ...(await inferredFaults(answer, context))]
}

/** A claim that is contradicted, overconfident or falsely cited is unsupported too, which need not be said. */
function saysMore(other: ReportedIncident, incident: ReportedIncident): boolean {
  if (incident.key !== `unsupported${BY_MODEL}` || other === incident || other.severity === 'info') return false
  if (other.kind === 'unsupported') return other.onset.spanId === incident.onset.spanId
  return other.onset.spanId === incident.onset.spanId && claimsShownBy(other).includes(incident.evidence.claim)
}
