import type { HubOptions } from './hub.ts'
import { type PinnedModel, pinnedFilesOf } from './model-files.ts'
import type { ModelSettings } from './settings.ts'
import type { RelevanceSpec } from './worker/relevance.ts'

/** It cannot be changed, since the weights of `retrieval_quality` are fitted to its scores. */
export const RELEVANCE_MODEL = 'cross-encoder/ms-marco-MiniLM-L6-v2'

const PINNED: PinnedModel = {
  name: RELEVANCE_MODEL,
  revision: '233902d25c440f23af6f7d6e94d2946bac0bee0a',
  digests: {
    'model.safetensors': '821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae',
    'tokenizer.json': 'd241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66',
    'tokenizer_config.json': 'a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8',
  },
}
const SHAPE = { layers: 6, heads: 12, width: 384, isQuantized: true }

export async function locateRelevanceModel(settings: ModelSettings, hub: HubOptions): Promise<RelevanceSpec> {
  return { files: await pinnedFilesOf(PINNED, hub), executionProvider: settings.execution_provider, shape: SHAPE }
}
