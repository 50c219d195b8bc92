import type { HubOptions } from './hub.ts'
import { ModelFiles, type ModelSource } from './model-files.ts'
import { DEFAULT_EMBEDDING_MODEL, type ModelSettings } from './settings.ts'
import type { EmbeddingSpec } from './worker/embed.ts'

const DEFAULT_FILE = 'onnx/model_quantized.onnx'
const DEFAULT_REVISION = '751bff37182d3f1213fa05d7196b954e230abad9'
const DEFAULT_DIGESTS = {
  [DEFAULT_FILE]: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  'onnx/model.onnx': '759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e',
  'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  'tokenizer_config.json': '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
}
/** The default model's window, and a length that nearly every sentence model was trained on. */
const USUAL_WINDOW_TOKENS = 256
/** Attention is quadratic in the length, so a longer window is used only in part. */
const MAX_WINDOW_TOKENS = 512
/** For ONNX exports that leave out the pooling file. */
const CLS_FAMILIES = /\b(?:bge-|arctic-embed|mxbai-embed)/i

/** Tells apart every choice that gives other vectors, since stored vectors and thresholds are kept under it. */
export function embeddingModelId({ embedding_model, embedding_file, pooling }: ModelSettings): string {
  return [embedding_model, embedding_file, pooling].filter((part) => part !== undefined).join('#')
}

export async function locateEmbeddingModel(settings: ModelSettings, hub: HubOptions): Promise<EmbeddingSpec> {
  const files = new ModelFiles(sourceOf(settings), hub)
  const encoder = await files.encoder()
  const { max_seq_length: window } = await files.json('sentence_bert_config.json')
  return {
    files: encoder,
    executionProvider: settings.execution_provider,
    pooling: settings.pooling ?? poolingOf(settings.embedding_model, await files.json('1_Pooling/config.json')),
    windowTokens: Math.min(typeof window === 'number' ? window : USUAL_WINDOW_TOKENS, MAX_WINDOW_TOKENS),
  }
}

function sourceOf({ embedding_model: name, embedding_file: onnxFile }: ModelSettings): ModelSource {
  if (name !== DEFAULT_EMBEDDING_MODEL) return { name, onnxFile }
  return { name, onnxFile: onnxFile ?? DEFAULT_FILE, revision: DEFAULT_REVISION, digests: DEFAULT_DIGESTS }
}

function poolingOf(name: string, config: Record<string, unknown>): EmbeddingSpec['pooling'] {
  if (config.pooling_mode_cls_token === true) return 'cls'
  const mode = Object.keys(config).find((key) => key.startsWith('pooling_mode_') && config[key] === true)
  if (mode === undefined) return CLS_FAMILIES.test(name) ? 'cls' : 'mean'
  if (mode === 'pooling_mode_mean_tokens') return 'mean'
  throw new Error(`it asks for ${mode}, and only mean and CLS pooling are supported`)
}
