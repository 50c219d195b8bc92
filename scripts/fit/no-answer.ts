// Fits the weights in src/detectors/retrieval-quality/weights.ts, and cross-validates them.
// Usage: npm run fit:no-answer -- TRACES LABELS. A true label means that no document answers the query.
import { retrievalOptions } from '../../src/detectors/retrieval-quality/options.ts'
import { contentOf } from '../../src/detectors/retrieval-quality/problem.ts'
import { rank } from '../../src/detectors/retrieval-quality/ranking.ts'
import { irrelevantProblem } from '../../src/detectors/retrieval-quality/relevance.ts'
import { answerSignalsOf, MAX_DOCUMENTS_READ } from '../../src/detectors/retrieval-quality/signals.ts'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { readLabelledRuns } from './labelled-runs.ts'
import { type Example, fitWeights, foldOf, heldOutWeights, predict, printScores } from './logistic.ts'

const runs = await readLabelledRuns(process.argv.slice(2))
const options = retrievalOptions.parse({})
const models = openModels(modelsSchema.parse({}), { logger: console })
const examples: Example[] = []
// A slice with no answered question, such as one of documents on other subjects, has nothing to teach.
const mixedSlices = new Set(runs.filter(({ label }) => !label).map(({ slice }) => slice))

for (const { operations, label, slice } of runs.filter((run) => mixedSlices.has(run.slice))) {
  const retrieval = operations.find((operation) => operation.kind === 'retrieval')
  const content = retrieval && contentOf(retrieval)
  const ranking = content && (await rank(content.query, content.documents, models))
  if (!ranking || irrelevantProblem(ranking, options)) continue
  const { query, documents } = ranking
  const scores = await models.relevance(
    documents.slice(0, MAX_DOCUMENTS_READ).map(({ passage }) => ({ query, passage })),
  )
  examples.push({ label, slice, group: query, weight: 1, parts: [answerSignalsOf(ranking, Math.max(...scores))] })
}
await models.close()

console.log('ANSWER_WEIGHTS', fitWeights(examples))
const weightsFor = heldOutWeights(examples, foldOf)
printScores('Five folds', examples, (example) => predict(example, weightsFor(example)) >= options.no_answer_probability)
