// Fits the classifier of what a sentence does: npm run train:acts -- CORPUS_DIR. See training/README.md.
import { writeFileSync } from 'node:fs'
import { AGENT_ACTS, PERSON_ACTS } from '../../src/annotations/acts/kinds.ts'
import { SentenceClassifier } from '../../src/models/classifier/sentence-classifier.ts'
import { trainSentences } from '../classifier/train-sentences.ts'
import { examplesOf, recordedSentences } from './recorded.ts'
import { lengthened, writtenExamples } from './written.ts'

const ACTS = [...AGENT_ACTS, ...PERSON_ACTS]
const TRAINING = { seed: 1, epochs: 7, rate: 1.5, dropout: 0.45, features: 60_000 }

const sentences = await recordedSentences()
const written = lengthened(writtenExamples(new URL('written/', import.meta.url)), sentences[0].texts)
const first = new SentenceClassifier(trainSentences(written, ACTS, { ...TRAINING, epochs: 2 }))
const recorded = examplesOf(sentences, first)
console.error(`Fitting on ${written.length} written sentences and ${recorded.length} recorded ones.`)
const weights = trainSentences([...written, ...recorded], ACTS, TRAINING)
writeFileSync(
  new URL('../../src/annotations/acts/weights.generated.ts', import.meta.url),
  `// Written by \`npm run train:acts\`. training/README.md has the method and the credits.
import type { SentenceWeights } from '../../models/classifier/sentence-classifier.ts'
import type { Act } from './kinds.ts'

export const LANGUAGES: readonly string[] = ${JSON.stringify([...new Set(written.map(({ language }) => language))])}

export const WEIGHTS: SentenceWeights<Act> = ${JSON.stringify(weights)}
`,
)
