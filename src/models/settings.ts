import { z } from 'zod'

export const DEFAULT_EMBEDDING_MODEL = 'Xenova/all-MiniLM-L6-v2'

export const modelsSchema = z.strictObject({
  enabled: z
    .boolean()
    .default(true)
    .describe('Whether to use local models. When false nothing is downloaded, and the checks that need one say so.'),
  embedding_model: z
    .string()
    .min(1)
    .default(DEFAULT_EMBEDDING_MODEL)
    .describe('A Hugging Face model with an ONNX export (`owner/name`), or a folder (`/path` or `./path`).'),
  embedding_file: z
    .string()
    .min(1)
    .optional()
    .describe(
      'The ONNX file within that model. By default the 8-bit file of the default model, else `onnx/model.onnx`.',
    ),
  pooling: z
    .enum(['mean', 'cls'])
    .optional()
    .describe("How token vectors become one. By default as the model's `1_Pooling/config.json` says, else `mean`."),
  relevance: z
    .boolean()
    .default(true)
    .describe('Whether to use the cross-encoder (91 MB) that judges if retrieved documents answer a question.'),
  inference: z
    .boolean()
    .default(true)
    .describe('Whether to use the inference model (328 MB) that judges if a retrieved passage contradicts a claim.'),
  multilingual: z
    .boolean()
    .default(true)
    .describe(
      'Whether to use the multilingual model (471 MB), which is fetched when text in another language arrives.',
    ),
  cache_dir: z
    .string()
    .min(1)
    .optional()
    .describe('Where downloads are kept. By default `HF_HUB_CACHE`, `HF_HOME/hub` or `~/.cache/huggingface/hub`.'),
  workers: z
    .int()
    .min(1)
    .optional()
    .describe(
      'The most threads that run models. By default one fewer than the cores, up to 8, and outside `serve` at least 2.',
    ),
  execution_provider: z
    .enum(['cpu', 'cuda', 'tensorrt', 'coreml', 'dml', 'webgpu'])
    .default('cpu')
    .describe('Where ONNX Runtime runs the models. Only `cpu` has been tried.'),
  memory_cache_mb: z.int().min(1).default(64).describe('Memory for recent embeddings, in megabytes.'),
})

export type ModelSettings = z.output<typeof modelsSchema>
