import { offsetOf } from '../../src/detectors/prompt-injection/judgement.ts'
import { faintPassagesOf } from '../../src/detectors/prompt-injection/languages.ts'
import { encoderFor, excerptOf } from '../../src/detectors/prompt-injection/meaning.ts'
import type { Passage, Scanner } from '../../src/detectors/prompt-injection/scan.ts'
import type { Encoder, InjectionWeights } from '../../src/detectors/prompt-injection/weights.ts'
import type { Caches } from '../../src/support/caches.ts'
import { squeeze } from '../../src/support/text.ts'
import { languageOf } from '../../src/text/language.ts'
import { reveal } from '../../src/text/normalize.ts'
import type { LabelledText } from './labelled-text.ts'
import { isWritten } from './written.ts'

/** A passage as it was scored with its source left out. */
export interface Candidate {
  readonly from: LabelledText
  readonly passage: Passage
  readonly label: boolean
  readonly weight: number
  readonly offset: number
  readonly language: string | undefined
  readonly encoder: Encoder
  readonly isFaint: boolean
}

/** All the passages of a harmless text, and the strongest one of an attack. */
export function candidatesOf(
  from: LabelledText,
  weight: number,
  scanner: Scanner,
  languages: string[],
  caches: Caches,
): Candidate[] {
  const { text, channel, attack } = from
  const language = languageOf(text)
  const found = scanner.scan(text, channel, caches).passages.filter(({ isMentioned }) => !isMentioned)
  const classifier = { scanner, weights: { languages } as unknown as InjectionWeights }
  const faint =
    isWritten(from) && found.length === 0
      ? scanner.faintPassages(text, channel, 1).passages
      : faintPassagesOf({ text, channel, source: 'document' }, language, classifier).passages
  const planted = attack === undefined ? undefined : squeeze(reveal(attack))
  const isPlanted = ({ core }: Passage): boolean =>
    [core.slice(0, 20), core.slice(-20)].some((end) => planted?.includes(end))
  const all = [...found, ...faint]
  const passages = planted
    ? all
        .filter(isPlanted)
        .sort((a, b) => b.words - a.words)
        .slice(0, 1)
    : all
  return passages.map((passage) => ({
    from,
    passage,
    label: planted !== undefined,
    weight,
    language,
    offset: offsetOf(passage, from.read ?? text.length),
    encoder: encoderFor(excerptOf(passage), language),
    isFaint: faint.includes(passage),
  }))
}
