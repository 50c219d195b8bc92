import { readFileSync } from 'node:fs'
import { Tokenizer } from '@huggingface/tokenizers'
import ort from 'onnxruntime-node'
import { locateEmbeddingModel } from '../../../src/models/embedding-model.ts'
import { modelsSchema } from '../../../src/models/settings.ts'

const BATCH_SIZE = 16
const WINDOW_TOKENS = 256

/** The default model's 32-bit file, with ONNX Runtime's own threads, in batches of texts of like length. */
export async function plainEmbedder(): Promise<(texts: readonly string[]) => Promise<void>> {
  const settings = modelsSchema.parse({ embedding_file: 'onnx/model.onnx' })
  const { files } = await locateEmbeddingModel(settings, { env: process.env })
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(files.tokenizer, 'utf8')), {})
  const session = await ort.InferenceSession.create(files.onnx)
  return async (texts) => {
    const sequences = texts.map((text) => tokenizer.encode(text).ids.slice(0, WINDOW_TOKENS))
    sequences.sort((a, b) => b.length - a.length)
    for (let start = 0; start < sequences.length; start += BATCH_SIZE) {
      const batch = sequences.slice(start, start + BATCH_SIZE)
      const { length } = batch[0]
      const tensor = (entryFor: (id?: number) => number) => {
        const values = batch.flatMap((ids) => Array.from({ length }, (_, index) => entryFor(ids[index])))
        return new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [batch.length, length])
      }
      await session.run({
        input_ids: tensor((id) => id ?? 0),
        attention_mask: tensor((id) => Number(id !== undefined)),
        token_type_ids: tensor(() => 0),
      })
    }
  }
}
