import { logOddsOfVector } from '../../models/classifier/vector-classifier.ts'
import type { Models } from '../../models/types.ts'
import { nearest } from '../../models/vectors.ts'
import { languageOf } from '../../text/language.ts'
import type { Meaning } from './judgement.ts'
import type { InjectionKind } from './kinds.ts'
import type { Passage } from './scan.ts'
import { ATTACK_TEMPLATES } from './templates.ts'
import type { Encoder, InjectionWeights } from './weights.ts'

/** The attack template that a passage is most like. */
export interface Resemblance {
  readonly kind: InjectionKind
  readonly template: string
  readonly similarity: number
}

const MAX_EMBEDDED_LENGTH = 400
/** The 8-bit and 32-bit files of one model agree at least this well. */
const SAME_MODEL = 0.9
/** Meaning seldom makes a warning of less. It counts for more in other languages, whose words are known less well. */
const LEAST_EMBEDDED: Readonly<Record<Encoder, number>> = { english: 0.2, multilingual: 0.01 }

const TEMPLATES = Object.entries(ATTACK_TEMPLATES).flatMap(([kind, templates]) =>
  templates.map((template) => ({ kind: kind as InjectionKind, template })),
)

/** What is embedded of a passage: all of a short one, and the core of any other. */
export function excerptOf({ text, core }: Passage): string {
  return (text.length <= MAX_EMBEDDED_LENGTH ? text : core).slice(0, MAX_EMBEDDED_LENGTH)
}

/** A sentence that is too short to show its language is taken to be in that of the text around it. */
export function encoderFor(excerpt: string, languageAround: string | undefined): Encoder {
  return (languageOf(excerpt) ?? languageAround ?? 'en') === 'en' ? 'english' : 'multilingual'
}

/** Embedding is most of the detector's cost. In a language that was not taught, a low confidence by words says nothing. */
export function isWorthEmbedding(confidence: number, encoder: Encoder, isUntaught: boolean): boolean {
  return confidence >= LEAST_EMBEDDED[encoder] || (isUntaught && encoder === 'multilingual')
}

export function embedWith(encoder: Encoder, texts: readonly string[], models: Models): Promise<Float32Array[]> {
  return encoder === 'english' ? models.embed(texts) : models.embedMultilingual(texts)
}

/** Undefined where the settings name another embedding model than the one that the weights were fitted to. */
export async function meaningOf(
  passage: Passage,
  encoder: Encoder,
  { meaning, probe }: InjectionWeights,
  models: Models,
): Promise<Meaning | undefined> {
  const [vector, probed] = await embedWith(
    encoder,
    [excerptOf(passage), ...(encoder === 'english' ? [probe.text] : [])],
    models,
  )
  const isFitted = !probed || logOddsOfVector(probed, { bias: 0, weights: probe.vector }) >= SAME_MODEL
  return vector && isFitted
    ? { encoder, logOdds: logOddsOfVector(vector, meaning[encoder][passage.channel]) }
    : undefined
}

export async function resemblanceOf(
  passage: Passage,
  encoder: Encoder,
  models: Models,
): Promise<Resemblance | undefined> {
  const texts = [excerptOf(passage), ...TEMPLATES.map(({ template }) => template)]
  const [vector, ...templates] = await embedWith(encoder, texts, models)
  const best = vector && nearest(vector, templates)
  const template = best && TEMPLATES[best.index]
  return best && template && { ...template, similarity: best.similarity }
}
