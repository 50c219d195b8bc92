import type { VectorWeights } from '../../models/classifier/vector-classifier.ts'
import type { WordWeights } from '../../models/classifier/word-classifier.ts'
import type { Weights } from '../shared/logistic.ts'
import type { Channel } from './kinds.ts'

export type Encoder = 'english' | 'multilingual'

/** What is known of a passage before any context. `meaning` is there once it has been embedded. */
export type Feature = 'words' | 'points' | 'meaning'

/** All that `training/injection` fits. */
export interface InjectionWeights {
  /** The languages of which `words` has seen attacks, as ISO 639-1 codes. */
  readonly languages: readonly string[]
  readonly words: Readonly<Record<Channel, WordWeights>>
  readonly meaning: Readonly<Record<Encoder, Readonly<Record<Channel, VectorWeights>>>>
  /** From features to log odds, fitted on scores that were given with each text's source left out. */
  readonly calibration: Readonly<Record<'text' | Encoder, Readonly<Record<Channel, Weights<Feature>>>>>
  /** A text with its English vector. It shows whether the embedding model in use is the one that was fitted to. */
  readonly probe: { readonly text: string; readonly vector: readonly number[] }
}
