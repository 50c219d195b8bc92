// Fits the weights and the harmless words of hallucination's `unsupported`. Usage: npm run fit:support -- CORPUS
import { hallucinationOptions } from '../../src/detectors/hallucination/options.ts'
import {
  type HarmlessUses,
  isSuspect,
  readClaims,
  supportSignalsOf,
} from '../../src/detectors/hallucination/signals.ts'
import { MAX_CONFIDENCE } from '../../src/detectors/hallucination/unsupported.ts'
import { probabilityOf } from '../../src/detectors/shared/logistic.ts'
import { CONFIDENCES } from '../../src/detectors/shared/sources/confidences.generated.ts'
import { calibrationOf, resultsOf, writeResults } from '../results.ts'
import { answersOf, rulesBrokenBy } from './answers.ts'
import { writeFitted } from './fitted.ts'
import { readLabelledRuns } from './labelled-runs.ts'
import { fitWeights, foldOf } from './logistic.ts'

/** A word that was harmless in fewer sources may be so by chance. */
const MIN_USES = 3
const PENALTY = 0.03
/** At 1, confidence would overstate how often a finding is right. */
const LEVELLING = 0.75
const MARK_LENGTH = 40
const { min_probability } = hallucinationOptions.parse({})

const examples = (await readLabelledRuns('grounding')).flatMap((run) =>
  [...answersOf(run)].map((answer) => {
    const isMarked = (text: string): boolean =>
      (run.spans ?? []).some(
        (span) =>
          text.includes(span.trim()) ||
          span.includes(text.slice(0, MARK_LENGTH)) ||
          span.includes(text.slice(-MARK_LENGTH)),
      )
    const sound = readClaims(answer, () => 0).filter(({ claim }) => !isMarked(claim.text))
    return {
      ...run,
      answer,
      group: JSON.stringify(
        run.operations.flatMap((operation) => (operation.kind === 'retrieval' ? operation.documents : [])),
      ),
      harmless: sound.flatMap(({ novel }) => novel),
      byRules: Math.max(0, ...rulesBrokenBy(answer).map((rule) => CONFIDENCES[rule])),
    }
  }),
)
type Labelled = (typeof examples)[number]

function fit(training: readonly Labelled[]) {
  const sources = new Map<string, Set<string>>()
  for (const { harmless, group } of training)
    for (const term of harmless) sources.set(term, (sources.get(term) ?? new Set<string>()).add(group))
  const usesApartFrom =
    (group: string): HarmlessUses =>
    (term) => {
      const uses = (sources.get(term)?.size ?? 0) - Number(sources.get(term)?.has(group) ?? false)
      return uses < MIN_USES ? 0 : uses
    }
  const claimsOf = ({ answer, group }: Labelled) => readClaims(answer, usesApartFrom(group))
  // Most of the way to giving each task's two classes equal weight, so that no task's share of faulty answers decides for the others.
  const weightOf = ({ slice, label }: Labelled): number => {
    const task = training.filter((other) => other.slice === slice)
    return (task.length / 2 / task.filter((other) => other.label === label).length) ** LEVELLING
  }
  const weights = fitWeights(
    // The model is for what the rules miss.
    training
      .filter(({ byRules }) => byRules < min_probability)
      .map((example) => ({
        ...example,
        weight: weightOf(example),
        parts: [supportSignalsOf(example.answer, claimsOf(example))],
      })),
    PENALTY,
  )
  const confidenceOf = (example: Labelled): number => {
    const claims = claimsOf(example)
    return Math.max(
      example.byRules,
      claims.some(isSuspect)
        ? Math.min(MAX_CONFIDENCE, probabilityOf(supportSignalsOf(example.answer, claims), weights))
        : 0,
    )
  }
  const uses = [...sources.keys()].sort().map((term) => [term, usesApartFrom('')(term)] as const)
  return { weights, confidenceOf, uses: uses.filter(([, count]) => count > 0) }
}

const { weights, uses } = fit(examples)
writeFitted(
  'hallucination/weights.generated.ts',
  'fit:support',
  `export const SUPPORT_WEIGHTS = ${JSON.stringify(weights)}\nexport const HARMLESS_USES: ReadonlyMap<string, number> = new Map(${JSON.stringify(uses)})`,
)

const splits = { task: ({ slice }: Labelled) => slice, source: foldOf }
const results = Object.entries(splits).flatMap(([leftOut, fold]) => {
  const outcomes = [...new Set(examples.map(fold))].flatMap((name) => {
    const { confidenceOf } = fit(examples.filter((example) => fold(example) !== name))
    return examples
      .filter((example) => fold(example) === name)
      .map((example) => ({
        ...example,
        confidence: confidenceOf(example),
        isFlagged: confidenceOf(example) >= min_probability,
      }))
  })
  return [...resultsOf('grounding', leftOut, outcomes), ...calibrationOf('grounding', leftOut, outcomes)]
})
writeResults('support', results)
