import { availableParallelism } from 'node:os'
import { MEGABYTE } from '../support/bytes.ts'
import { messageOf } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'
import { packagePath } from '../support/paths.ts'
import { AnswerCache } from './answer-cache.ts'
import { embeddingModelId, locateEmbeddingModel } from './embedding-model.ts'
import type { HubOptions, OnProgress } from './hub.ts'
import { INFERENCE_MODEL, locateInferenceModel } from './inference-model.ts'
import { LazyModel } from './lazy-model.ts'
import { locateMultilingualModel, MULTILINGUAL_MODEL } from './multilingual-model.ts'
import { locateRelevanceModel, RELEVANCE_MODEL } from './relevance-model.ts'
import type { ModelSettings } from './settings.ts'
import {
  type Inference,
  type Models,
  ModelUnavailableError,
  type PremiseAndClaim,
  type QueryAndPassage,
} from './types.ts'
import { type PoolOptions, WorkerPool } from './worker-pool.ts'

export { type ModelSettings, modelsSchema } from './settings.ts'

export type ModelStatus =
  | { readonly available: true; readonly model: string; readonly dimensions: number }
  | { readonly available: false; readonly model: string; readonly reason: string }

export interface LocalModels extends Models {
  /** Loads the embedding model, downloading it if need be, and says whether it is there or why not. */
  status(): Promise<ModelStatus>
  close(): Promise<void>
}

export interface ModelHooks extends PoolOptions {
  readonly logger: Logger
  /** For each file that is downloaded. In a file's last call, `doneBytes` equals `totalBytes`. */
  readonly onProgress?: OnProgress
}

const MIN_WORKERS = 2
const MAX_WORKERS = 8
const RELEVANCE_CACHE_BYTES = 4 * MEGABYTE
const RELEVANCE_OFF = 'The cross-encoder is off, because models.relevance is false. Set it to true to use it.'
const MULTILINGUAL_CACHE_BYTES = 16 * MEGABYTE
const MULTILINGUAL_OFF =
  'The multilingual model is off, because models.multilingual is false. Set it to true to use it.'
const INFERENCE_OFF = 'The inference model is off, because models.inference is false. Set it to true to use it.'
const PROBE = 'ready'
const TURNED_OFF = 'Checks that need a model are off, because models.enabled is false. Set it to true to run them.'

/** Nothing is loaded or downloaded until it is first used. Callers share the vectors, and must not change them. */
export function openModels(settings: ModelSettings, { logger, onProgress, ...poolOptions }: ModelHooks): LocalModels {
  const closing = new AbortController()
  const { signal } = closing
  const hub: HubOptions = { cacheDir: settings.cache_dir, env: process.env, onProgress, signal }
  const script = packagePath('dist/models/worker/main.js')
  const pool = new WorkerPool(script, settings.workers ?? defaultWorkers(poolOptions), poolOptions)
  // Each thread holds its own copy of a model, and some are too large for several.
  const largeModelPool = new WorkerPool(script, 1, poolOptions)
  const model = embeddingModelId(settings)

  const embedder = new LazyModel({
    name: `The embedding model ${model}`,
    async load() {
      const spec = await locateEmbeddingModel(settings, hub)
      await pool.run({ task: 'embed', spec, inputs: [PROBE] })
      return spec
    },
    explain: (cause) =>
      `Checks that need embeddings are off, because ${model} could not be loaded: ${cause}. ${remedyFor(settings)}`,
    logger,
    signal,
  })
  const vectors = new AnswerCache<string, Float32Array>({
    textOf: (text) => text,
    compute: async (inputs) => pool.run({ task: 'embed', spec: await embedder.get(), inputs }),
    bytesOf: (vector) => vector.byteLength,
    maxBytes: settings.memory_cache_mb * MEGABYTE,
  })

  /** One that the setting `models.SETTING` turns off. */
  function optionalModel<Spec>(
    title: string,
    id: string,
    setting: keyof ModelSettings,
    load: () => Promise<Spec>,
  ): LazyModel<Spec> {
    const explain = (cause: string): string =>
      `${title} is off, because ${id} could not be loaded: ${cause}. ` +
      `Let it be downloaded once (HF_ENDPOINT names a mirror), or set models.${setting} to false.`
    return new LazyModel({ name: `${title} ${id}`, load, explain, logger, signal })
  }

  const crossEncoder = optionalModel('The cross-encoder', RELEVANCE_MODEL, 'relevance', async () => {
    const spec = await locateRelevanceModel(settings, hub)
    await pool.run({ task: 'relevance', spec, inputs: [{ query: PROBE, passage: PROBE }] })
    return spec
  })
  const scores = new AnswerCache<QueryAndPassage, number>({
    textOf: ({ query, passage }) => JSON.stringify([query, passage]),
    compute: async (inputs) => pool.run({ task: 'relevance', spec: await crossEncoder.get(), inputs }),
    bytesOf: () => Float64Array.BYTES_PER_ELEMENT,
    maxBytes: RELEVANCE_CACHE_BYTES,
  })

  const multilingual = optionalModel('The multilingual model', MULTILINGUAL_MODEL, 'multilingual', async () => {
    const spec = await locateMultilingualModel(settings, hub)
    await largeModelPool.run({ task: 'embed', spec, inputs: [PROBE] })
    return spec
  })
  const multilingualVectors = new AnswerCache<string, Float32Array>({
    textOf: (text) => text,
    compute: async (inputs) => largeModelPool.run({ task: 'embed', spec: await multilingual.get(), inputs }),
    bytesOf: (vector) => vector.byteLength,
    maxBytes: MULTILINGUAL_CACHE_BYTES,
  })

  const inferrer = optionalModel('The inference model', INFERENCE_MODEL, 'inference', async () => {
    const spec = await locateInferenceModel(settings, hub)
    await largeModelPool.run({ task: 'infer', spec, inputs: [{ premise: PROBE, claim: PROBE }] })
    return spec
  })
  const inferences = new AnswerCache<PremiseAndClaim, Inference>({
    textOf: ({ premise, claim }) => JSON.stringify([premise, claim]),
    compute: async (inputs) => largeModelPool.run({ task: 'infer', spec: await inferrer.get(), inputs }),
    bytesOf: () => 2 * Float64Array.BYTES_PER_ELEMENT,
    maxBytes: RELEVANCE_CACHE_BYTES,
  })

  // Made once, since taking a stack trace at every step would cost more than most checks.
  const turnedOff = Promise.reject<never>(new ModelUnavailableError(TURNED_OFF))
  turnedOff.catch(() => {})

  function embed(texts: readonly string[]): Promise<Float32Array[]> {
    if (!settings.enabled) return turnedOff
    return texts.length > 0 ? vectors.answer(texts) : embedder.get().then(() => [])
  }

  return {
    embeddingModel: model,
    embed,
    async embedMultilingual(texts) {
      if (!settings.enabled) return turnedOff
      if (!settings.multilingual) throw new ModelUnavailableError(MULTILINGUAL_OFF)
      return multilingualVectors.answer(texts)
    },
    async relevance(pairs) {
      if (!settings.enabled) return turnedOff
      if (!settings.relevance) throw new ModelUnavailableError(RELEVANCE_OFF)
      return scores.answer(pairs)
    },
    async infer(pairs) {
      if (!settings.enabled) return turnedOff
      if (!settings.inference) throw new ModelUnavailableError(INFERENCE_OFF)
      return inferences.answer(pairs)
    },
    async status() {
      try {
        const [vector] = await embed([PROBE])
        return { available: true, model, dimensions: vector?.length ?? 0 }
      } catch (error) {
        return { available: false, model, reason: messageOf(error) }
      }
    },
    async close() {
      closing.abort()
      await Promise.all([pool.close(), largeModelPool.close()])
    },
  }
}

function remedyFor(settings: ModelSettings): string {
  if (settings.execution_provider !== 'cpu')
    return 'Install the libraries for models.execution_provider, or set it to cpu.'
  return (
    'Let it be downloaded once (HF_ENDPOINT names a mirror), set models.embedding_model to a folder that holds it, ' +
    'or set models.enabled to false.'
  )
}

/** One core is left for other work. Threads that give way to that work would gain nothing by a second, on two cores. */
function defaultWorkers({ givesWay }: PoolOptions): number {
  const cores = availableParallelism()
  return Math.min(cores, Math.max(givesWay ? 1 : MIN_WORKERS, cores - 1), MAX_WORKERS)
}
