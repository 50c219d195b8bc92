// Distils the static embeddings from the default embedding model: npm run train:static. See training/README.md.
import { readFileSync, writeFileSync } from 'node:fs'
import { locateEmbeddingModel } from '../../src/models/embedding-model.ts'
import { modelsSchema, openModels } from '../../src/models/index.ts'
import { silentLogger } from '../../src/support/log.ts'
import { termsOf } from '../../src/text/terms.ts'
import { randomNumbers } from '../classifier/random.ts'

const WIDTH = 128
const ROUNDS = 12
/** The length, in stored units, of a rare stem's vector. */
const LENGTH = 250
/** The commonest stem weighs a third as much as the rarest, and one at half this rank half as much. */
const HALF_WEIGHT_RANK = 300

const dot = (a: Float32Array, b: Float32Array): number => {
  let sum = 0
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at]
  return sum
}

/** Each stem of the model's vocabulary with its commonest word. The vocabulary is in order of frequency. */
function wordsByStem(tokenizerFile: string): Map<string, string> {
  const vocabulary: Record<string, number> = JSON.parse(readFileSync(tokenizerFile, 'utf8')).model.vocab
  const words = new Map<string, string>()
  for (const word of Object.keys(vocabulary).sort((a, b) => vocabulary[a] - vocabulary[b])) {
    const [stem] = /^[a-z]+$/.test(word) ? termsOf(word) : []
    if (stem && !words.has(stem)) words.set(stem, word)
  }
  return words
}

/** Axes that span the directions in which the vectors vary most, by subspace iteration. */
function mainAxes(vectors: readonly Float32Array[]): Float32Array[] {
  const columns = Array.from(vectors[0], (_, at) => Float32Array.from(vectors, (vector) => vector[at]))
  const covariance = columns.map((a) => Float32Array.from(columns, (b) => dot(a, b)))
  const random = randomNumbers(1)
  let axes = Array.from({ length: WIDTH }, () => Float32Array.from(columns, () => random() - 0.5))
  for (let round = 0; round < ROUNDS; round++) {
    axes = axes.map((axis) => Float32Array.from(covariance, (row) => dot(row, axis)))
    for (const [index, axis] of axes.entries()) {
      for (const earlier of axes.slice(0, index)) {
        const share = dot(axis, earlier)
        for (let at = 0; at < axis.length; at++) axis[at] -= share * earlier[at]
      }
      const length = Math.sqrt(dot(axis, axis))
      for (let at = 0; at < axis.length; at++) axis[at] /= length
    }
  }
  return axes
}

const settings = modelsSchema.parse({ workers: 1 })
const { files } = await locateEmbeddingModel(settings, { env: process.env })
const words = wordsByStem(files.tokenizer)
const models = openModels(settings, { logger: silentLogger })
const vectors = await models.embed([...words.values()])
await models.close()

const mean = vectors[0].map((_, at) => vectors.reduce((sum, vector) => sum + vector[at], 0) / vectors.length)
const centred = vectors.map((vector) => vector.map((value, at) => value - mean[at]))
const axes = mainAxes(centred)
const rows = centred.map((vector, rank) => {
  const reduced = Float32Array.from(axes, (axis) => dot(axis, vector))
  const weight = (rank + HALF_WEIGHT_RANK / 2) / (rank + 1.5 * HALF_WEIGHT_RANK)
  const scale = (LENGTH * weight) / Math.sqrt(dot(reduced, reduced))
  return Buffer.from(
    Int8Array.from(reduced, (value) => Math.max(-127, Math.min(127, Math.round(value * scale)))).buffer,
  )
})
const table = { width: WIDTH, stems: [...words.keys()].join(' '), vectors: Buffer.concat(rows).toString('base64') }
writeFileSync(
  new URL('../../src/models/static/table.generated.ts', import.meta.url),
  `// Written by \`npm run train:static\`, from all-MiniLM-L6-v2 (Apache-2.0). training/README.md has the method.
import type { StaticTable } from './table.ts'

export const TABLE: StaticTable = ${JSON.stringify(table)}
`,
)
