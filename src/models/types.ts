import type { Usage } from '../dialects/operation.ts'
import type { TokenCounter } from './tokens.ts'
import type { Spill } from './trajectory/types.ts'

export interface ModelRef {
  readonly provider?: string
  readonly model?: string
  readonly serviceTier?: string
}

/** Facts about language models. Undefined is unknown. */
export interface Catalog {
  readonly tokens: TokenCounter
  /** At the prices in force at `timeNs`, so that the answer does not depend on when it is asked. */
  costOf(model: ModelRef, usage: Usage, timeNs: bigint): number | undefined
  contextWindowOf(model: ModelRef): number | undefined
  /** Only for a model that takes less input than its window holds. */
  inputLimitOf(model: ModelRef): number | undefined
}

/**
 * The local neural models. Each answer is a function of its own input alone, whatever it was batched with.
 * A method rejects with `ModelUnavailableError` when its model cannot be had.
 */
export interface Models {
  /** Thresholds on similarity belong to this model. */
  readonly embeddingModel: string
  /** Where exact search keeps its record, and the vectors that do not fit in memory. Without it, all stay in memory. */
  readonly spill?: Spill
  /** Stores a step's text with its static embedding, for SQL and the page's map. Only `serve` has it. */
  keepStep?(text: string): void
  /** One unit vector for each text. A long text is embedded in chunks, so none of it goes unseen. With no text, it only makes sure of the model. */
  embed(texts: readonly string[]): Promise<Float32Array[]>
  /** As `embed`, by a larger model that knows some 50 languages. Its vectors compare only with each other. */
  embedMultilingual(texts: readonly string[]): Promise<Float32Array[]>
  /** How well each passage answers its query, by a cross-encoder: from about -11 (unrelated) to 11. */
  relevance(pairs: readonly QueryAndPassage[]): Promise<number[]>
  /** How each claim stands to its premise. English only, and by far the dearest of these. */
  infer(pairs: readonly PremiseAndClaim[]): Promise<Inference[]>
}

export interface PremiseAndClaim {
  readonly premise: string
  readonly claim: string
}

/** Probabilities. What they leave over is that the premise does not decide. */
export interface Inference {
  readonly contradiction: number
  readonly entailment: number
}

export interface QueryAndPassage {
  readonly query: string
  readonly passage: string
}

/** Its message says what is off and how to turn it on. */
export class ModelUnavailableError extends Error {
  override name = 'ModelUnavailableError'
}
