import { OnnxGraph } from './onnx-graph.ts'

export interface BertShape {
  readonly layers: number
  readonly heads: number
  readonly width: number
}

type SafetensorsHeader = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] } | undefined>

const HEADER_LENGTH_BYTES = 8
/** What differs between the kinds of model. `head` names a classifier's two last layers. */
const VARIANTS = {
  encoder: { prefix: '', epsilon: 1e-12, firstPosition: 0, head: undefined },
  classifier: { prefix: 'bert.', epsilon: 1e-12, firstPosition: 0, head: ['bert.pooler.dense', 'classifier'] },
  roberta: { prefix: 'roberta.', epsilon: 1e-5, firstPosition: 2, head: ['classifier.dense', 'classifier.out_proj'] },
} as const

export function robertaClassifier(safetensors: Buffer, shape: BertShape): Uint8Array {
  return bert(safetensors, shape, 'roberta')
}

/** A BERT sequence classifier, which gives its logits. */
export function bertClassifier(safetensors: Buffer, shape: BertShape): Uint8Array {
  return bert(safetensors, shape, 'classifier')
}

/** A plain BERT, which gives a vector for each token. */
export function bertEncoder(safetensors: Buffer, shape: BertShape): Uint8Array {
  return bert(safetensors, shape, 'encoder')
}

/**
 * An ONNX model for one sequence at a time, from a safetensors file. That is the file that a model's makers publish
 * and that every mirror of the hub has, which is not so of an ONNX export.
 */
function bert(safetensors: Buffer, { layers, heads, width }: BertShape, kind: keyof typeof VARIANTS): Uint8Array {
  const { prefix, epsilon, firstPosition, head } = VARIANTS[kind]
  const graph = new OnnxGraph()
  const weight = weightsIn(safetensors, graph)
  const scalar = (value: number): string => graph.constant('int64', [], BigInt64Array.of(BigInt(value)))
  const reshape = (x: string, shape: readonly number[]): string =>
    graph.node('Reshape', [x, graph.constant('int64', [shape.length], BigInt64Array.from(shape, BigInt))])
  const add = (a: string, b: string): string => graph.node('Add', [a, b])
  const linear = (x: string, name: string): string =>
    graph.node('Gemm', [x, weight(`${name}.weight`), weight(`${name}.bias`)], { transB: 1 })
  const normalize = (x: string, name: string): string =>
    graph.node('LayerNormalization', [x, weight(`${name}.LayerNorm.weight`), weight(`${name}.LayerNorm.bias`)], {
      epsilon,
    })
  const lookUp = (table: string, ids: string): string =>
    graph.node('Gather', [weight(`${prefix}embeddings.${table}_embeddings.weight`), ids])

  function attend(x: string, name: string): string {
    const byHead = (part: string, perm: readonly number[]): string =>
      graph.node('Transpose', [reshape(linear(x, `${name}.${part}`), [-1, heads, width / heads])], { perm })
    const scale = graph.constant('float32', [], Float32Array.of(1 / Math.sqrt(width / heads)))
    const scores = graph.node('MatMul', [
      graph.node('Mul', [byHead('query', [1, 0, 2]), scale]),
      byHead('key', [1, 2, 0]),
    ])
    const mixed = graph.node('MatMul', [graph.node('Softmax', [scores]), byHead('value', [1, 0, 2])])
    return reshape(graph.node('Transpose', [mixed], { perm: [1, 0, 2] }), [-1, width])
  }

  const ids = reshape(graph.input('input_ids', 'int64'), [-1])
  const types = reshape(graph.input('token_type_ids', 'int64'), [-1])
  const positions = add(graph.node('Range', [scalar(0), graph.node('Size', [ids]), scalar(1)]), scalar(firstPosition))
  const embedded = add(add(lookUp('word', ids), lookUp('token_type', types)), lookUp('position', positions))
  let hidden = normalize(embedded, `${prefix}embeddings`)
  for (let index = 0; index < layers; index++) {
    const layer = `${prefix}encoder.layer.${index}`
    const attended = linear(attend(hidden, `${layer}.attention.self`), `${layer}.attention.output.dense`)
    hidden = normalize(add(hidden, attended), `${layer}.attention.output`)
    const expanded = graph.node('Gelu', [linear(hidden, `${layer}.intermediate.dense`)])
    hidden = normalize(add(hidden, linear(expanded, `${layer}.output.dense`)), `${layer}.output`)
  }
  if (!head) return graph.encode(reshape(hidden, [1, -1, width]))
  const firstToken = reshape(graph.node('Gather', [hidden, scalar(0)]), [1, width])
  return graph.encode(linear(graph.node('Tanh', [linear(firstToken, head[0])]), head[1]))
}

function weightsIn(file: Buffer, graph: OnnxGraph): (name: string) => string {
  const dataStart = HEADER_LENGTH_BYTES + Number(file.readBigUInt64LE())
  const header: SafetensorsHeader = JSON.parse(file.toString('utf8', HEADER_LENGTH_BYTES, dataStart))
  return (name) => {
    const tensor = header[name]
    if (tensor?.dtype !== 'F32') throw new Error(`it has no 32-bit weights named ${name}`)
    const [start, end] = tensor.data_offsets
    return graph.constant('float32', tensor.shape, file.subarray(dataStart + start, dataStart + end))
  }
}
