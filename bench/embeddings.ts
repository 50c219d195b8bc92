// How far the cosines of the 8-bit default model differ from those of the 32-bit file.
import { readdirSync, readFileSync } from 'node:fs'
import { modelsSchema, openModels } from '../src/models/index.ts'
import { cosine } from '../src/models/vectors.ts'
import { packagePath } from '../src/support/paths.ts'

const FULL_PRECISION = modelsSchema.parse({ embedding_file: 'onnx/model.onnx' })
const SIMILAR = 0.8

/** The distinct sentences of the example traces. */
function sampleTexts(): string[] {
  const folder = packagePath('test/fixtures/cases/traces')
  const all = readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, 'utf8'))
  return [...new Set(all.join('').match(/[A-Z][\w ,'$%-]{20,300}[.?!]/g))]
}

async function embedAll(settings, texts: string[]) {
  const models = openModels({ ...settings, workers: 1 }, { logger: console })
  const vectors = await models.embed(texts)
  await models.close()
  return vectors
}

function describeErrors(label: string, errors: number[]): void {
  const mean = errors.reduce((sum, error) => sum + error, 0) / errors.length
  const most = errors.reduce((a, b) => Math.max(a, b))
  console.log(
    `${label}: ${errors.length} pairs, cosine differs by ${mean.toFixed(3)} on average, ${most.toFixed(3)} at most`,
  )
}

const texts = sampleTexts()
const small = await embedAll(modelsSchema.parse({}), texts)
const full = await embedAll(FULL_PRECISION, texts)
console.log(`${texts.length} texts`)

const pairs = texts.flatMap((_, a) =>
  texts.slice(0, a).map((_, b) => {
    const exact = cosine(full[a], full[b])
    return { exact, error: Math.abs(exact - cosine(small[a], small[b])) }
  }),
)
describeErrors(
  'All',
  pairs.map(({ error }) => error),
)
describeErrors(
  `Over ${SIMILAR}`,
  pairs.filter(({ exact }) => exact > SIMILAR).map(({ error }) => error),
)
