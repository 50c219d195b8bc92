import type { HubOptions } from './hub.ts'
import { type PinnedModel, pinnedFilesOf } from './model-files.ts'
import type { ModelSettings } from './settings.ts'
import type { InferenceSpec } from './worker/inference.ts'

/** For natural language inference. It cannot be changed, since `hallucination` is fitted to its scores. */
export const INFERENCE_MODEL = 'cross-encoder/nli-MiniLM2-L6-H768'

const PINNED: PinnedModel = {
  name: INFERENCE_MODEL,
  revision: 'b95119ce93d3e065de6214e38cd4a97b0f2f2c6d',
  digests: {
    'model.safetensors': 'ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35',
    'tokenizer.json': '82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6',
    'tokenizer_config.json': 'e06f5c3c435fc0255b08b5574cd574eec685390f60c85b27f83d785eb8ecaaa1',
  },
}
const SHAPE = { layers: 6, heads: 12, width: 768 }

export async function locateInferenceModel(settings: ModelSettings, hub: HubOptions): Promise<InferenceSpec> {
  return { files: await pinnedFilesOf(PINNED, hub), executionProvider: settings.execution_provider, shape: SHAPE }
}
