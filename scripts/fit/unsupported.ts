// Fits the weights in src/detectors/hallucination/weights.ts, and cross-validates them with the rules beside them.
// Usage: npm run fit:unsupported -- TRACES LABELS. A true label means that the answer departs from its sources.
import { grounding } from '../../src/detectors/grounding/index.ts'
import { hallucination } from '../../src/detectors/hallucination/index.ts'
import { isSuspect, readClaims } from '../../src/detectors/hallucination/signals.ts'
import { AnswerFinder } from '../../src/detectors/shared/sources/answers.ts'
import { type LabelledRun, readLabelledRuns } from './labelled-runs.ts'
import { fitWeights, foldOf, heldOutWeights, predict, printScores } from './logistic.ts'

const runs = await readLabelledRuns(process.argv.slice(2))
const options = hallucination.options.parse({})
const silent = { checked() {}, skipped() {}, report() {} }

/** The kinds of warning that the text checks, which have no fitted weights, raise. */
function ruleWarnings({ operations }: LabelledRun): string[] {
  const kinds: string[] = []
  const report = ({ kind, severity }) => severity !== 'info' && kinds.push(kind)
  for (const detector of [hallucination, grounding]) {
    for (const check of detector.checks.filter(({ tier }) => tier === 'text')) {
      const processor = check.start({ ...silent, report, options: detector.options.parse({}) })
      for (const operation of operations) processor.onOperation(operation, [])
    }
  }
  return kinds
}

/** Halfway to giving each task's two classes equal weight, so that no task's base rate decides for the others. */
function weightOf({ slice, label }: LabelledRun): number {
  const classes = 2 * new Set(runs.map((run) => run.slice)).size
  return Math.sqrt(runs.length / classes / runs.filter((run) => run.slice === slice && run.label === label).length)
}

const examples = runs.map((run) => {
  const finder = new AnswerFinder({ ...silent, options, history: { operations: [], steps: [] } })
  const answer = run.operations.flatMap((operation) => finder.next(operation) ?? []).at(-1)
  const claims = answer ? readClaims(answer) : []
  const documents = run.operations.flatMap((operation) => (operation.kind === 'retrieval' ? operation.documents : []))
  return {
    ...run,
    parts: claims.map(({ signals }) => signals),
    group: JSON.stringify(documents),
    weight: weightOf(run),
    warnings: ruleWarnings(run),
    hasSuspect: claims.some(isSuspect),
  }
})

// The model is for what the rules miss. Coverage rests on the same words as it does, so those answers stay.
const isTrainedOn = ({ warnings }): boolean => warnings.every((kind) => kind === 'coverage')
console.log('CLAIM_WEIGHTS', fitWeights(examples.filter(isTrainedOn)))
const splits = { 'Five folds, by source': foldOf, 'Each task left out in turn': ({ slice }) => slice }
for (const [title, fold] of Object.entries(splits)) {
  const weightsFor = heldOutWeights(examples, fold, isTrainedOn)
  printScores(title, examples, (example) => {
    const isUnsupported = example.hasSuspect && predict(example, weightsFor(example)) >= options.min_probability
    return example.warnings.length > 0 || isUnsupported
  })
}
