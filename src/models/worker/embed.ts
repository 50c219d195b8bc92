import type { InferenceSession } from 'onnxruntime-node'
import { type BertShape, bert } from './bert.ts'
import { type Encoder, type EncoderSpec, encoderOf } from './encoder.ts'

export interface EmbeddingSpec extends EncoderSpec {
  readonly pooling: 'mean' | 'cls'
  readonly windowTokens: number
  /** Given for a model that comes as safetensors. */
  readonly shape?: BertShape
}

export async function embed(spec: EmbeddingSpec, texts: readonly string[]): Promise<Float32Array[]> {
  const { shape } = spec
  const encoder = await encoderOf(spec, shape && ((path) => bert(path, shape, 'encoder')))
  const { start, end } = marksOf(encoder)
  const vectors: Float32Array[] = []
  for (const text of texts) {
    let sum: Float32Array = new Float32Array()
    for (const chunk of evenChunks(encoder.tokenize(text), spec.windowTokens - start.length - end.length)) {
      const vector = unit(pool(await encoder.run([...start, ...chunk, ...end]), spec.pooling))
      sum = vector.map((value, index) => value + (sum[index] ?? 0))
    }
    vectors.push(unit(sum))
  }
  return vectors
}

/** The tokens that this model puts around a text. */
function marksOf(encoder: Encoder): { start: number[]; end: number[] } {
  const word = encoder.tokenize('a')
  const marked: number[] = encoder.tokenizer.encode('a').ids
  const at = marked.indexOf(word[0] ?? Number.NaN)
  return { start: marked.slice(0, at), end: marked.slice(at + word.length) }
}

/** Of equal length, so that each may weigh the same. An empty text is one empty chunk. */
function evenChunks(ids: readonly number[], maxLength: number): number[][] {
  const count = Math.max(1, Math.ceil(ids.length / maxLength))
  const edge = (index: number): number => Math.floor((index * ids.length) / count)
  return Array.from({ length: count }, (_, index) => ids.slice(edge(index), edge(index + 1)))
}

function pool(outputs: InferenceSession.ReturnType, pooling: EmbeddingSpec['pooling']): Float32Array {
  const tensors = Object.values(outputs)
  const tensor = tensors.find(({ dims }) => dims.length === 3) ?? outputs.sentence_embedding
  const width = tensor?.dims.at(-1)
  if (width === undefined || !(tensor?.data instanceof Float32Array)) {
    throw new Error('it gives no 32-bit token vectors, so it is not an embedding model')
  }
  const { data } = tensor
  const sum = data.slice(0, width)
  if (pooling === 'cls') return sum
  for (let row = width; row < data.length; row += width) {
    for (let column = 0; column < width; column++) sum[column] = (sum[column] ?? 0) + (data[row + column] ?? 0)
  }
  return sum
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector)
  return vector.map((value) => value / length)
}
