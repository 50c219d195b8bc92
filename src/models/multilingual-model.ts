import type { HubOptions } from './hub.ts'
import { type PinnedModel, pinnedFilesOf } from './model-files.ts'
import type { ModelSettings } from './settings.ts'
import type { EmbeddingSpec } from './worker/embed.ts'

/** It cannot be changed, since classifiers are fitted to its vectors. */
export const MULTILINGUAL_MODEL = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2'

const PINNED: PinnedModel = {
  name: MULTILINGUAL_MODEL,
  revision: 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42',
  digests: {
    'model.safetensors': 'eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b',
    'tokenizer.json': '2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8',
    'tokenizer_config.json': '5036ea374ffedd706e3bef33e2e0d6953cb868ef8a490e76e32ba0faa37a6b9b',
  },
}
const SHAPE = { layers: 12, heads: 12, width: 384 }
const WINDOW_TOKENS = 128

export async function locateMultilingualModel(settings: ModelSettings, hub: HubOptions): Promise<EmbeddingSpec> {
  return {
    files: await pinnedFilesOf(PINNED, hub),
    executionProvider: settings.execution_provider,
    pooling: 'mean',
    windowTokens: WINDOW_TOKENS,
    shape: SHAPE,
  }
}
