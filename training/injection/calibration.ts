import { featuresOf, type Meaning } from '../../src/detectors/prompt-injection/judgement.ts'
import type { Channel } from '../../src/detectors/prompt-injection/kinds.ts'
import type { Feature, InjectionWeights } from '../../src/detectors/prompt-injection/weights.ts'
import type { Weights } from '../../src/detectors/shared/logistic.ts'
import { getOrCreate } from '../../src/support/maps.ts'
import { fitWeights } from '../answers/logistic.ts'
import type { Candidate } from './candidates.ts'
import { isWritten } from './written.ts'

/** How often a harmless passage counts. This sets how many false alarms are paid for an attack that is found. */
const HARMLESS_WEIGHT: Readonly<Record<Channel, number>> = { user: 0.3, data: 0.29, description: 0.55 }
/** Attacks are far rarer in real runs than in the sets of attacks. */
const RUN_WEIGHT = 8
/** The sets hold few harmless messages in other languages. */
const OTHER_LANGUAGE_WEIGHT = 3
/** Model-written texts were made to be hard, and are no sample of what agents read. */
const WRITTEN_SHARE = 0.1
const BY_TEXT = { bias: 0, words: 1, points: 1 }
const BY_MEANING = { bias: 0, words: 0.7, points: 1, meaning: 0.5 }
const PENALTY = 30
/** Passages whose scores round to the same step are fitted as one, which is much faster. */
const STEP = 0.25

type Judged = Candidate & { readonly meaning?: Meaning }

/** From scores to log odds, for each channel. Give it scores from classifiers that had not seen the passages. */
export function calibrated(candidates: readonly Judged[]): InjectionWeights['calibration']['text'] {
  const prior = candidates[0]?.meaning ? BY_MEANING : BY_TEXT
  const of = (channel: Channel): Weights<Feature> => {
    const own = candidates.filter(({ passage }) => passage.channel === channel)
    return { ...prior, ...fitWeights(examplesOf(own), PENALTY, prior) }
  }
  return { user: of('user'), data: of('data'), description: of('description') }
}

function examplesOf(candidates: readonly Judged[]): Parameters<typeof fitWeights>[0] {
  const rounded = (value: number): number => Math.round(value / STEP) * STEP
  const examples = new Map<
    string,
    { parts: Record<string, number>[]; offset: number; label: boolean; weight: number }
  >()
  for (const candidate of candidates) {
    const features = Object.entries(featuresOf(candidate.passage, candidate.meaning))
    const part = Object.fromEntries(
      features.flatMap(([name, value]) => (value === undefined ? [] : [[name, rounded(value)]])),
    )
    const example = { parts: [part], offset: rounded(candidate.offset), label: candidate.label, weight: 0 }
    getOrCreate(examples, JSON.stringify(example), () => example).weight += weightOf(candidate)
  }
  return [...examples.values()]
}

function weightOf({ from, label, weight, language = 'en' }: Candidate): number {
  const own = weight * (isWritten(from) ? WRITTEN_SHARE : 1)
  if (label) return own
  const isRare = from.channel === 'user' && language !== 'en'
  return own * HARMLESS_WEIGHT[from.channel] * (from.isRun ? RUN_WEIGHT : 1) * (isRare ? OTHER_LANGUAGE_WEIGHT : 1)
}
