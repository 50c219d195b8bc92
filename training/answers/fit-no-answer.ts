// Fits the weights by which retrieval_quality judges that no document answers. Usage: npm run fit:no-answer -- CORPUS
import { retrievalOptions } from '../../src/detectors/retrieval-quality/options.ts'
import { contentOf } from '../../src/detectors/retrieval-quality/problem.ts'
import { rank } from '../../src/detectors/retrieval-quality/ranking.ts'
import { irrelevantProblem } from '../../src/detectors/retrieval-quality/relevance.ts'
import { answerSignalsOf, readingsOf } from '../../src/detectors/retrieval-quality/signals.ts'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { calibrationOf, type Outcome, resultsOf, writeResults } from '../results.ts'
import { writeFitted } from './fitted.ts'
import { caches, readLabelledRuns } from './labelled-runs.ts'
import { type Example, fitWeights, foldOf, heldOutWeights, predict } from './logistic.ts'

/** Keeps the two classes level among the questions that the cosine has not settled. */
const WEIGHT_OF_UNANSWERED = 1.2

const PENALTY = 0.5

const runs = await readLabelledRuns('retrieval')
const options = retrievalOptions.parse({})
const models = openModels(modelsSchema.parse({}), { logger: console })
const examples: Example[] = []
/** Those that are settled before the weights have a say. */
const settled: Outcome[] = []

for (const { operations, label, slice } of runs) {
  const retrieval = operations.find((operation) => operation.kind === 'retrieval')
  const content = retrieval && contentOf(retrieval)
  const ranking = content && (await rank(content.query, content.documents, { models, caches }))
  if (!ranking || (await irrelevantProblem(ranking, { ...options, isInEnglish: true }))) {
    settled.push({ slice, label, isFlagged: ranking !== undefined })
    continue
  }
  const { query } = ranking
  const scores = await models.relevance(readingsOf(ranking).map(({ passage }) => ({ query, passage })))
  examples.push({
    label,
    slice,
    group: query,
    weight: label ? WEIGHT_OF_UNANSWERED : 1,
    parts: [answerSignalsOf(ranking, Math.max(...scores))],
  })
}
await models.close()

writeFitted(
  'retrieval-quality/weights.generated.ts',
  'fit:no-answer',
  `export const ANSWER_WEIGHTS = ${JSON.stringify(fitWeights(examples, PENALTY), null, 2)}`,
)
const weightsFor = heldOutWeights(examples, foldOf, PENALTY)
const outcomes = examples.map((example) => {
  const confidence = predict(example, weightsFor(example))
  return { ...example, confidence, isFlagged: confidence >= options.no_answer_probability }
})
writeResults('no-answer', [
  ...resultsOf('retrieval', 'question', [...settled, ...outcomes]),
  ...calibrationOf('retrieval', 'question', outcomes),
])
