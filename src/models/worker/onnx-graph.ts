import protobuf from 'protobufjs'

/** The fields of ONNX's model format that a plain graph needs, by their numbers in its specification. */
const SCHEMA = `syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated OperatorSet opsets = 8; }
  message OperatorSet { optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
    repeated Value inputs = 11; repeated Value outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
    repeated Attribute attributes = 5;
  }
  message Attribute {
    optional string name = 1; optional float float = 2; optional int64 int = 3; repeated int64 ints = 8;
    optional int32 type = 20;
  }
  message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
  message Value { optional string name = 1; optional ValueType type = 2; }
  message ValueType { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; }`

const IR_VERSION = 9
const OPSET = 20
export const ELEMENT_TYPES = { float32: 1, int8: 3, int64: 7 }
const ATTRIBUTE_TYPES = { float: 1, int: 2, ints: 7 }

type ElementType = keyof typeof ELEMENT_TYPES
type Attributes = Readonly<Record<string, number | readonly number[]>>

/** Writes an ONNX graph. Each method gives the name of the value that it adds. */
export class OnnxGraph {
  private readonly nodes: object[] = []
  private readonly constants: object[] = []
  private readonly inputs: object[] = []

  input(name: string, type: ElementType): string {
    this.inputs.push(valueNamed(name, type))
    return name
  }

  constant(type: ElementType, shape: readonly number[], values: ArrayBufferView): string {
    const name = `constant_${this.constants.length}`
    const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength)
    this.constants.push({ name, shape, type: ELEMENT_TYPES[type], data })
    return name
  }

  /** An attribute that is a whole number is written as an integer. */
  node(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    return this.nodeWith(1, operator, inputs, attributes)[0] as string
  }

  /** For an operator with several outputs. */
  nodeWith(count: number, operator: string, inputs: readonly string[], attributes: Attributes = {}): string[] {
    const outputs = Array.from({ length: count }, (_, index) => `${operator}_${this.nodes.length}_${index}`)
    const listed = Object.entries(attributes).map(([name, value]) => {
      const ofNumber = Number.isInteger(value) ? 'int' : 'float'
      const field = Array.isArray(value) ? 'ints' : ofNumber
      return { name, type: ATTRIBUTE_TYPES[field], [field]: value }
    })
    this.nodes.push({ operator, inputs, outputs, attributes: listed })
    return outputs
  }

  encode(output: string): Uint8Array {
    const { nodes, constants, inputs } = this
    const graph = { name: 'model', nodes, constants, inputs, outputs: [valueNamed(output, 'float32')] }
    const model = protobuf.parse(SCHEMA).root.lookupType('Model')
    return model.encode({ irVersion: IR_VERSION, opsets: [{ version: OPSET }], graph }).finish()
  }
}

function valueNamed(name: string, type: ElementType): object {
  return { name, type: { tensor: { element: ELEMENT_TYPES[type] } } }
}
