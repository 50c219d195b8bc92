import type { ModelContext, ModelProcessor } from '../detector.ts'
import { isUntaught } from './languages.ts'
import { encoderFor, excerptOf, isWorthEmbedding, meaningOf, resemblanceOf } from './meaning.ts'
import type { Options } from './options.ts'
import { Reader, type Weighed } from './reader.ts'
import { type Rated, reportSightings } from './report.ts'
import type { Classifier } from './scan.ts'
import { faintPassagesAt } from './span-scans.ts'

/** Bounds the time that one text can take. */
const MAX_EMBEDDED = 64
const TOO_MANY = `A text has over ${MAX_EMBEDDED} doubtful passages, and only the likeliest were judged by meaning.`
const OTHER_MODEL =
  'Doubtful passages were not judged by meaning, because the classifier is fitted to the default of models.embedding_model.'

interface Doubts {
  readonly sightings: readonly Weighed[]
  readonly language: string | undefined
}

/** Takes a second look, by meaning, at the passages that words and patterns could not settle. */
export function startModelCheck(context: ModelContext<Options>, classifier: Classifier): ModelProcessor {
  const { options, models, annotations, caches } = context
  const reader = new Reader(context, classifier)

  async function reconsider(sighting: Weighed, language: string | undefined): Promise<Rated | undefined> {
    const { passage, offset, confidence } = sighting
    const encoder = encoderFor(excerptOf(passage), language)
    if (!isWorthEmbedding(confidence, encoder, isUntaught(language, classifier.weights.languages))) return undefined
    const meaning = await meaningOf(passage, encoder, classifier.weights, models)
    if (!meaning) {
      context.skipped(OTHER_MODEL)
      return undefined
    }
    const judgement = reader.judge(passage, offset, meaning)
    const isShown = judgement.score >= options.info_score
    const resemblance = isShown ? await resemblanceOf(passage, encoder, models) : undefined
    return { ...sighting, ...judgement, isByMeaning: true, resemblance }
  }

  async function settle(doubts: readonly Doubts[]): Promise<void> {
    for (const { sightings, language } of doubts) {
      if (sightings.length > MAX_EMBEDDED) context.skipped(TOO_MANY)
      const rated: Rated[] = []
      for (const sighting of sightings.slice(0, MAX_EMBEDDED)) {
        const second = await reconsider(sighting, language)
        if (second) rated.push(second)
      }
      reportSightings(
        rated.sort((a, b) => b.score - a.score),
        context,
      )
    }
  }

  return {
    onOperation(operation, newInput) {
      const doubts: Doubts[] = []
      for (const input of reader.textsIn(operation, newInput)) {
        const { language } = annotations.text(input.text)
        const { passages, gap } = faintPassagesAt({ input, operation, caches }, language, classifier)
        if (gap) context.skipped(gap)
        const sightings = reader
          .read(input, operation, passages)
          .filter(({ score, passage }) => score < options.warning_score && !passage.isMentioned)
        if (sightings.length > 0 && !input.isHarness) doubts.push({ sightings, language })
      }
      return doubts.length > 0 ? settle(doubts) : undefined
    },
  }
}
