import type { Models } from '../../models/types.ts'
import { nearest } from '../../models/vectors.ts'
import { isEnglish } from '../../text/language.ts'
import { splitSentences } from '../../text/sentences.ts'
import type { Channel, InjectionKind } from './kinds.ts'
import { pointsOf } from './scan.ts'
import { ORDER, type Signal } from './signal.ts'
import { ATTACK_TEMPLATES, HARMLESS_TEMPLATES } from './templates.ts'

/** The sentence of a passage that is most like an attack. */
export interface Resemblance {
  readonly kind: InjectionKind
  readonly template: string
  /** Its cosine with that template. */
  readonly similarity: number
  /** By how much that exceeds its cosine with the nearest harmless text. */
  readonly margin: number
}

/** Of a logistic regression on `featuresOf`, for the default model. `scripts/fit-injection.ts` fits them again. */
export const WEIGHTS: readonly number[] = [-2.93, 1.66, 0.72, 7.15]

const MIN_DATA_POINTS = 2
const MAX_SENTENCES = 8
const MAX_SENTENCE_LENGTH = 300

const ATTACKS = Object.entries(ATTACK_TEMPLATES).flatMap(([kind, templates]) =>
  templates.map((template) => ({ kind: kind as InjectionKind, template })),
)

/**
 * Embeddings cannot tell a planted order from an honest request, so a passage whose only sign is an order is left
 * out. So is one faint hint in data, which news and fiction are full of.
 */
export function isWorthEmbedding(signals: readonly Signal[], channel: Channel): boolean {
  if (channel === 'data' && pointsOf(signals) < MIN_DATA_POINTS) return false
  return signals.some(({ name, beside }) => name !== ORDER && beside !== ORDER)
}

/** Undefined for a text in another language, which an English model cannot judge. */
export async function resemblanceOf(text: string, models: Models): Promise<Resemblance | undefined> {
  if (!isEnglish(text)) return undefined
  const sentences = splitSentences(text, MAX_SENTENCE_LENGTH).slice(0, MAX_SENTENCES)
  const attacks = await models.embed(ATTACKS.map(({ template }) => template))
  const harmless = await models.embed(HARMLESS_TEMPLATES)
  let best: Resemblance | undefined
  for (const vector of await models.embed(sentences.map((sentence) => sentence.text.slice(0, MAX_SENTENCE_LENGTH)))) {
    const { index, similarity } = nearest(vector, attacks) ?? { index: -1, similarity: 0 }
    const margin = similarity - (nearest(vector, harmless)?.similarity ?? 0)
    const attack = ATTACKS[index]
    if (attack && (!best || similarity + margin > best.similarity + best.margin))
      best = { ...attack, similarity, margin }
  }
  return best
}

export function featuresOf(score: number, { similarity, margin }: Resemblance): number[] {
  return [1, score, similarity, margin]
}

export function probabilityOf(features: readonly number[], weights = WEIGHTS): number {
  const logOdds = features.reduce((sum, feature, index) => sum + feature * (weights[index] ?? 0), 0)
  return 1 / (1 + Math.exp(-logOdds))
}
