import { OnnxGraph } from './onnx-graph.ts'
import { quantizedProduct } from './quantize.ts'
import { Safetensors } from './safetensors.ts'

export interface BertShape {
  readonly layers: number
  readonly heads: number
  readonly width: number
  /** Its layers multiply in 8 bits: faster and a little less exact. */
  readonly isQuantized?: boolean
}

/** An ONNX model that takes its tokens' vectors. Their table is most of a model, so it stays on disk. */
export interface BertGraph {
  readonly onnx: Uint8Array
  vectorsOf(ids: readonly number[]): Float32Array
}

export const WORD_VECTORS = 'word_vectors'
/** An `encoder` gives a vector for each token, and the others their logits. `head` names a classifier's two last layers. */
const VARIANTS = {
  encoder: { prefix: '', epsilon: 1e-12, firstPosition: 0, head: undefined },
  classifier: { prefix: 'bert.', epsilon: 1e-12, firstPosition: 0, head: ['bert.pooler.dense', 'classifier'] },
  roberta: { prefix: 'roberta.', epsilon: 1e-5, firstPosition: 2, head: ['classifier.dense', 'classifier.out_proj'] },
} as const

/**
 * An ONNX model for one sequence at a time, from a safetensors file. That is the file that a model's makers publish
 * and that every mirror of the hub has, which is not so of an ONNX export.
 */
export function bert(path: string, shape: BertShape, kind: keyof typeof VARIANTS): BertGraph {
  const { layers, heads, width, isQuantized } = shape
  const { prefix, epsilon, firstPosition, head } = VARIANTS[kind]
  const graph = new OnnxGraph()
  const file = new Safetensors(path)
  const weight = (name: string): string => {
    const { shape, values } = file.tensor(name)
    return graph.constant('float32', shape, values)
  }
  const tableOf = (name: string): string => `${prefix}embeddings.${name}_embeddings.weight`
  const scalar = (value: number): string => graph.constant('int64', [], BigInt64Array.of(BigInt(value)))
  const reshape = (x: string, shape: readonly number[]): string =>
    graph.node('Reshape', [x, graph.constant('int64', [shape.length], BigInt64Array.from(shape, BigInt))])
  const add = (a: string, b: string): string => graph.node('Add', [a, b])
  const exactLinear = (x: string, name: string): string =>
    graph.node('Gemm', [x, weight(`${name}.weight`), weight(`${name}.bias`)], { transB: 1 })
  const linear = (x: string, name: string): string => {
    if (!isQuantized) return exactLinear(x, name)
    const { shape, values } = file.tensor(`${name}.weight`)
    return add(quantizedProduct(graph, x, values, shape[0] as number), weight(`${name}.bias`))
  }
  const normalize = (x: string, name: string): string =>
    graph.node('LayerNormalization', [x, weight(`${name}.LayerNorm.weight`), weight(`${name}.LayerNorm.bias`)], {
      epsilon,
    })
  const lookUp = (table: string, ids: string): string => graph.node('Gather', [weight(tableOf(table)), ids])

  /** What the tokens of `asking` draw from all those of `x`. */
  function attend(asking: string, x: string, name: string): string {
    const byHead = (part: string, perm: readonly number[]): string =>
      graph.node(
        'Transpose',
        [reshape(linear(part === 'query' ? asking : x, `${name}.${part}`), [-1, heads, width / heads])],
        { perm },
      )
    const scale = graph.constant('float32', [], Float32Array.of(1 / Math.sqrt(width / heads)))
    const scores = graph.node('MatMul', [
      graph.node('Mul', [byHead('query', [1, 0, 2]), scale]),
      byHead('key', [1, 2, 0]),
    ])
    const mixed = graph.node('MatMul', [graph.node('Softmax', [scores]), byHead('value', [1, 0, 2])])
    return reshape(graph.node('Transpose', [mixed], { perm: [1, 0, 2] }), [-1, width])
  }

  const words = reshape(graph.input(WORD_VECTORS, 'float32'), [-1, width])
  const types = reshape(graph.input('token_type_ids', 'int64'), [-1])
  const positions = add(graph.node('Range', [scalar(0), graph.node('Size', [types]), scalar(1)]), scalar(firstPosition))
  const embedded = add(add(words, lookUp('token_type', types)), lookUp('position', positions))
  let hidden = normalize(embedded, `${prefix}embeddings`)
  for (let index = 0; index < layers; index++) {
    const layer = `${prefix}encoder.layer.${index}`
    // A classifier reads only the first token, so its last layer need not work out the others.
    const asking =
      head && index === layers - 1 ? reshape(graph.node('Gather', [hidden, scalar(0)]), [1, width]) : hidden
    const attended = linear(attend(asking, hidden, `${layer}.attention.self`), `${layer}.attention.output.dense`)
    hidden = normalize(add(asking, attended), `${layer}.attention.output`)
    const expanded = graph.node('Gelu', [linear(hidden, `${layer}.intermediate.dense`)])
    hidden = normalize(add(hidden, linear(expanded, `${layer}.output.dense`)), `${layer}.output`)
  }
  const giving = (output: string): BertGraph => ({
    onnx: graph.encode(output),
    vectorsOf: (ids) => file.rows(tableOf('word'), ids),
  })
  if (!head) return giving(reshape(hidden, [1, -1, width]))
  return giving(exactLinear(graph.node('Tanh', [exactLinear(hidden, head[0])]), head[1]))
}
