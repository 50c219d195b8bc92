import { readFileSync } from 'node:fs'
import { workerData } from 'node:worker_threads'
import { Tokenizer } from '@huggingface/tokenizers'
import type { InferenceSession, Tensor } from 'onnxruntime-node'
import type { EncoderFiles } from '../model-files.ts'
import { NativeGate } from '../native-gate.ts'
import { splitText } from '../split-text.ts'
import { type BertGraph, WORD_VECTORS } from './bert.ts'

export interface EncoderSpec {
  readonly files: EncoderFiles
  readonly executionProvider: string
}

/** Bounds the tokenizer's memory, and its time on text with no spaces. */
const TOKENIZED_AT_ONCE = 8192
const ERRORS_ONLY = 3

const gate = new NativeGate(workerData)
const ort = await gate.pass(async () => (await import('onnxruntime-node')).default)
const encoders = new Map<string, Promise<Encoder>>()

type Convert = (path: string) => BertGraph

/** Loaded once in each worker. `convert` makes an ONNX model of a file that is not one. */
export function encoderOf(spec: EncoderSpec, convert?: Convert): Promise<Encoder> {
  let encoder = encoders.get(spec.files.onnx)
  if (encoder === undefined) {
    encoder = load(spec, convert)
    encoders.set(spec.files.onnx, encoder)
    encoder.catch(() => encoders.delete(spec.files.onnx))
  }
  return encoder
}

async function load({ files, executionProvider }: EncoderSpec, convert?: Convert): Promise<Encoder> {
  const readJson = (path?: string): object => (path === undefined ? {} : JSON.parse(readFileSync(path, 'utf8')))
  const tokenizer = new Tokenizer(readJson(files.tokenizer), readJson(files.tokenizerConfig))
  const options: InferenceSession.SessionOptions = {
    executionProviders: [executionProvider],
    // One thread for each worker: a short text is too small to share among threads.
    intraOpNumThreads: 1,
    interOpNumThreads: 1,
    logSeverityLevel: ERRORS_ONLY,
  }
  const graph = convert?.(files.onnx)
  const session = await gate.pass(() =>
    graph ? ort.InferenceSession.create(graph.onnx, options) : ort.InferenceSession.create(files.onnx, options),
  )
  return new Encoder(tokenizer, session, graph?.vectorsOf)
}

/** A transformer with its tokenizer. */
export class Encoder {
  constructor(
    readonly tokenizer: Tokenizer,
    private readonly session: InferenceSession,
    private readonly vectorsOf?: BertGraph['vectorsOf'],
  ) {}

  /** Without the model's start and end marks. */
  tokenize(text: string): number[] {
    const pieces = [...splitText(text.toWellFormed(), TOKENIZED_AT_ONCE)]
    return pieces.flatMap((piece) => this.tokenizer.encode(piece, { add_special_tokens: false }).ids)
  }

  /**
   * One sequence at a time: an 8-bit model scales its activations by the whole batch, which would make a text's
   * answer depend on its neighbours. On a CPU that is no slower, since nothing is padded.
   */
  run(ids: readonly number[], typeIds?: readonly number[]): Promise<InferenceSession.ReturnType> {
    const inputs: Record<string, readonly number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: typeIds ?? ids.map(() => 0),
    }
    const feeds: Record<string, Tensor> = {}
    if (this.vectorsOf) feeds[WORD_VECTORS] = new ort.Tensor('float32', this.vectorsOf(ids))
    for (const name of this.session.inputNames.filter((name) => !(name in feeds))) {
      const values = inputs[name]
      if (values === undefined) throw new Error(`it takes an input named ${name}, so it is not a text encoder`)
      feeds[name] = new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])
    }
    return gate.pass(() => this.session.run(feeds))
  }
}
