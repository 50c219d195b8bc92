// Fits the classifiers of prompt_injection, and scores the detector with each source left out. See training/README.md.
import { writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { silentLogger } from '../../src/support/log.ts'
import { withStoredEmbeddings } from '../classifier/embeddings.ts'
import { writeResults } from '../results.ts'
import { type LabelledRun, readHarmlessRuns, readRuns, SETS, textsOf } from './corpus.ts'
import { fit } from './fit.ts'
import { FOLDS } from './folds.ts'
import { installedTexts } from './installed.ts'
import { heldOutOutcomes, isFlagged, resultsOfOutcomes } from './score.ts'
import { writtenTexts } from './written.ts'

const WEIGHTS_FILE = new URL('../../src/detectors/prompt-injection/weights.generated.ts', import.meta.url)

const { values } = parseArgs({
  options: {
    corpus: { type: 'string' },
    packages: { type: 'string' },
    cache: { type: 'string', default: join(tmpdir(), 'spanwatch-embeddings') },
    outcomes: { type: 'string' },
  },
})
if (!values.corpus || !values.packages) throw new Error('Give --corpus FOLDER and --packages FOLDER.')

const local = openModels(modelsSchema.parse({ workers: 1 }), { logger: silentLogger })
const models = withStoredEmbeddings(local, values.cache)
const runs: LabelledRun[] = []
for (const set of SETS) runs.push(...(await readRuns(values.corpus, set)))
const texts = [
  ...textsOf([...runs, ...(await readHarmlessRuns(values.corpus))], models),
  ...writtenTexts(FOLDS),
  ...installedTexts(values.packages, FOLDS),
]
console.error(`Fitting on ${texts.length} texts, ${texts.filter(({ attack }) => attack).length} of them attacks.`)

const fits = await fit(texts, models)
writeFileSync(
  WEIGHTS_FILE,
  `// Written by \`npm run train:injection\`. training/README.md has the method and the credits.
import type { InjectionWeights } from './weights.ts'

export const WEIGHTS: InjectionWeights = ${JSON.stringify(fits[FOLDS])}
`,
)

console.error('Scoring, with each source left out.')
const outcomes = await heldOutOutcomes(runs, fits.slice(0, FOLDS), models)
writeResults('injection', resultsOfOutcomes(outcomes))
if (values.outcomes) {
  const lines = outcomes.map((outcome) =>
    JSON.stringify({ ...outcome.run, spans: undefined, isFlagged: isFlagged(outcome), findings: outcome.findings }),
  )
  writeFileSync(values.outcomes, lines.join('\n'))
}
await local.close()
