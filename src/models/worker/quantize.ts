import { ELEMENT_TYPES, type OnnxGraph } from './onnx-graph.ts'

/** Seven bits, since processors without VNNI overflow on eight, and would then give other answers than the rest. */
const LARGEST_WEIGHT = 63

/** `x` times the transpose of a matrix, in 8-bit integers. Each output has a scale of its own. */
export function quantizedProduct(graph: OnnxGraph, x: string, matrix: Float32Array, outputs: number): string {
  const inputs = matrix.length / outputs
  const scales = new Float32Array(outputs)
  const weights = new Int8Array(matrix.length)
  for (let output = 0; output < outputs; output++) {
    const row = matrix.subarray(output * inputs, (output + 1) * inputs)
    let largest = Number.EPSILON
    for (let input = 0; input < inputs; input++) largest = Math.max(largest, Math.abs(row[input] as number))
    const scale = largest / LARGEST_WEIGHT
    scales[output] = scale
    for (let input = 0; input < inputs; input++)
      weights[input * outputs + output] = Math.round((row[input] as number) / scale)
  }
  const [values = '', scale = '', zero = ''] = graph.nodeWith(3, 'DynamicQuantizeLinear', [x])
  const sums = graph.node('MatMulInteger', [values, graph.constant('int8', [inputs, outputs], weights), zero])
  return graph.node('Mul', [
    graph.node('Cast', [sums], { to: ELEMENT_TYPES.float32 }),
    graph.node('Mul', [scale, graph.constant('float32', [outputs], scales)]),
  ])
}
