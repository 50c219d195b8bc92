// The 8-bit default model, one text to a run, beside plain 32-bit batches: CPU time, and how far their cosines differ.
import { readdirSync, readFileSync } from 'node:fs'
import { Tokenizer } from '@huggingface/tokenizers'
import ort from 'onnxruntime-node'
import { cosine } from '../src/detectors/shared/vectors.ts'
import { locateEmbeddingModel } from '../src/models/embedding-model.ts'
import { modelsSchema, openModels } from '../src/models/index.ts'
import { packagePath } from '../src/support/paths.ts'

const FULL_PRECISION = modelsSchema.parse({ embedding_file: 'onnx/model.onnx' })
const BATCH_SIZE = 16
const SIMILAR = 0.8

/** The distinct sentences of the example traces. */
function sampleTexts(): string[] {
  const folder = packagePath('test/fixtures/cases/traces')
  const all = readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, 'utf8'))
  return [...new Set(all.join('').match(/[A-Z][\w ,'$%-]{20,300}[.?!]/g))]
}

async function cpuMs<T>(work: () => Promise<T>): Promise<{ result: T; ms: number }> {
  const before = process.cpuUsage()
  const result = await work()
  const { user, system } = process.cpuUsage(before)
  return { result, ms: Math.round((user + system) / 1000) }
}

async function embedAll(settings, texts: string[]) {
  const models = openModels({ ...settings, workers: 1 }, { logger: console })
  await models.status()
  const measured = await cpuMs(() => models.embed(texts))
  await models.close()
  return measured
}

async function plainBatches(texts: string[]): Promise<number> {
  const { files } = await locateEmbeddingModel(FULL_PRECISION, { env: process.env })
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(files.tokenizer, 'utf8')), {})
  const session = await ort.InferenceSession.create(files.onnx, { intraOpNumThreads: 1 })
  const { ms } = await cpuMs(async () => {
    const sequences = texts.map((text) => tokenizer.encode(text).ids).sort((a, b) => b.length - a.length)
    for (let start = 0; start < sequences.length; start += BATCH_SIZE) {
      const batch = sequences.slice(start, start + BATCH_SIZE)
      const { length } = batch[0]
      const tensor = (entryFor) => {
        const values = batch.flatMap((ids) => Array.from({ length }, (_, index) => entryFor(ids[index])))
        return new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [batch.length, length])
      }
      await session.run({
        input_ids: tensor((id) => id ?? 0),
        attention_mask: tensor((id) => Number(id !== undefined)),
        token_type_ids: tensor(() => 0),
      })
    }
  })
  return ms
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
console.log(
  `${texts.length} texts, CPU ms: default ${small.ms}, 32-bit ${full.ms}, plain batches ${await plainBatches(texts)}`,
)

const pairs = texts.flatMap((_, a) =>
  texts.slice(0, a).map((_, b) => {
    const exact = cosine(full.result[a], full.result[b])
    return { exact, error: Math.abs(exact - cosine(small.result[a], small.result[b])) }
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
