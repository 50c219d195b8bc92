import type { Caches } from '../../../support/caches.ts'
import { readingsImpliedBy, zonedMomentsIn } from '../../../text/figures/dates.ts'
import { isEnglish } from '../../../text/language.ts'
import { linksOf } from '../../../text/links.ts'
import { type Flag, type Passage, passagesOf, readPassages } from '../../../text/passages.ts'
import { termsOf } from '../../../text/terms.ts'
import { FigureIndex } from './figure-index.ts'
import { Postings } from './postings.ts'

export interface Source {
  /** `agent`: its own earlier words and tool arguments. They vouch for what it repeats, but are never shown as proof. */
  readonly origin: 'document' | 'tool' | 'prompt' | 'agent'
  /** A document's id or a tool's name. */
  readonly name?: string
  readonly spanId: string
  readonly text: string
}

/** A passage in its source. */
export interface Place {
  readonly passage: Passage
  readonly source: Source
  /** Counts up through all sources. */
  readonly order: number
}

export interface Match {
  readonly place: Place
  /** The share of the wanted terms that it holds, with rare terms counting for more. */
  readonly overlap: number
}

/** Only a term's latest passages are ranked, so that a look-up costs no more in a long run. */
const MAX_PLACES_PER_TERM = 200
const SCALE_NOTE =
  /\b(?:thousand|million|billion)s\b|\bin (?:thousand|million|billion)|['’]000|[$€£] ?(?:000|m|bn?|k)\b/i

export function isEvidence({ origin }: Source): boolean {
  return origin === 'document' || origin === 'tool'
}

interface Scored {
  readonly place: Place
  readonly score: number
}

function compareScored(a: Scored, b: Scored): number {
  const isPrompt = ({ place }: Scored): number => Number(place.source.origin === 'prompt')
  return b.score - a.score || isPrompt(a) - isPrompt(b) || a.place.order - b.place.order
}

/** What a run's sources say. Each text is read once, and its words, figures and links not before an answer needs them. */
export class SourceIndex {
  readonly places: Place[] = []
  /** By the terms that would name each in a sentence: its last word, or its last two closed up. */
  readonly flags = new Map<string, { flag: Flag; place: Place; isAmbiguous: boolean }>()
  /** Some document or tool result is JSON. */
  hasRecords = false
  /** The start of the latest document or tool result. */
  latestEvidence: Place | undefined
  #foreignLength = 0
  #length = 0
  readonly #postings = new Postings()
  readonly #proseTerms = new Set<string>()
  readonly #figures = new FigureIndex<Place>()
  readonly #moments = new Set<string>()
  readonly #links = new Set<string>()
  readonly #sources: Source[] = []
  #hasScaleNote = false
  #sourcesWithScalesRead = 0
  #sourcesWithLinksRead = 0
  #sourcesWithLanguageRead = 0
  #placesWithTermsRead = 0
  #placesWithFiguresRead = 0
  #placesWithMomentsRead = 0
  #placesWithProseRead = 0

  constructor(private readonly caches: Caches) {}

  add(source: Source): void {
    this.#sources.push(source)
    const start = this.places.length
    const passages = (source.origin === 'document' ? passagesOf : readPassages)(source.text, this.caches)
    for (const passage of passages) this.#addPlace({ passage, source, order: this.places.length })
    if (isEvidence(source)) this.latestEvidence = this.places[start] ?? this.latestEvidence
  }

  /** Some source says that its figures are in thousands or millions. */
  get hasScaleNote(): boolean {
    while (!this.#hasScaleNote && this.#sourcesWithScalesRead < this.#sources.length)
      this.#hasScaleNote = SCALE_NOTE.test(this.#sources[this.#sourcesWithScalesRead++]?.text ?? '')
    return this.#hasScaleNote
  }

  get figures(): FigureIndex<Place> {
    this.#readFigures()
    return this.#figures
  }

  /** Every reading of every date and time. */
  get moments(): ReadonlySet<string> {
    for (const { passage } of this.places.slice(this.#placesWithMomentsRead)) {
      for (const { role, amount } of passage.figures) if (role === 'year') this.#moments.add(`${amount}--`)
      for (const moment of [...passage.moments, ...zonedMomentsIn(passage.text)])
        for (const reading of readingsImpliedBy(moment)) this.#moments.add(reading)
    }
    this.#placesWithMomentsRead = this.places.length
    return this.#moments
  }

  get links(): ReadonlySet<string> {
    for (const { name = '', text } of this.#sources.slice(this.#sourcesWithLinksRead))
      for (const link of linksOf(`${name} ${text}`)) this.#links.add(link.address).add(link.host)
    this.#sourcesWithLinksRead = this.#sources.length
    return this.#links
  }

  get proseTerms(): ReadonlySet<string> {
    for (const { passage } of this.places.slice(this.#placesWithProseRead))
      if (passage.form === 'prose') for (const term of passage.terms) this.#proseTerms.add(term)
    this.#placesWithProseRead = this.places.length
    return this.#proseTerms
  }

  /** The share of the documents and tool results that is in another language than English. */
  get foreignShare(): number {
    for (const { text } of this.#sources.slice(this.#sourcesWithLanguageRead).filter(isEvidence)) {
      this.#length += text.length
      if (!isEnglish(text)) this.#foreignLength += text.length
    }
    this.#sourcesWithLanguageRead = this.#sources.length
    return this.#foreignLength / Math.max(1, this.#length)
  }

  has(term: string): boolean {
    this.#readTerms()
    return this.#postings.countOf(term) > 0
  }

  /** The passages that share most with `terms`, best first; in a tie, documents and tool results before the prompt. */
  search(terms: readonly string[], limit: number): Match[] {
    this.#readTerms()
    const scores = new Map<number, number>()
    let total = 0
    for (const term of new Set(terms)) {
      const weight = Math.log(1 + this.places.length / Math.max(1, this.#postings.countOf(term)))
      total += weight
      this.#postings.forLatest(term, MAX_PLACES_PER_TERM, (order) =>
        scores.set(order, (scores.get(order) ?? 0) + weight),
      )
    }
    const best: Scored[] = []
    scores.forEach((score, order) => {
      const place = this.places[order] as Place
      if (place.source.origin === 'agent' || score < (best[limit - 1]?.score ?? 0)) return
      const scored = { place, score }
      best.splice(best.findLastIndex((other) => compareScored(other, scored) < 0) + 1, 0, scored)
      if (best.length > limit) best.pop()
    })
    return best.map(({ place, score }) => ({ place, overlap: score / total }))
  }

  /** The passages of the same source from `before` places earlier to `after` places later. */
  around(place: Place, before: number, after = before): Place[] {
    const near = this.places.slice(Math.max(0, place.order - before), place.order + after + 1)
    return near.filter(({ source }) => source === place.source)
  }

  #addPlace(place: Place): void {
    this.places.push(place)
    if (!isEvidence(place.source)) return
    this.hasRecords ||= place.passage.form === 'record'
    this.#addFlags(place)
  }

  #readTerms(): void {
    while (this.#placesWithTermsRead < this.places.length) {
      const { passage, order } = this.places[this.#placesWithTermsRead++] as Place
      for (const term of passage.terms) this.#postings.add(term, order)
    }
  }

  #readFigures(): void {
    if (this.#placesWithFiguresRead === this.places.length) return
    for (const place of this.places.slice(this.#placesWithFiguresRead)) {
      for (const figure of place.passage.figures) this.#figures.add(figure, place)
    }
    this.#placesWithFiguresRead = this.places.length
  }

  #addFlags(place: Place): void {
    for (const flag of place.passage.flags) {
      const words = flag.name.split(' ')
      for (const term of [...termsOf(words.at(-1) ?? ''), ...termsOf(words.slice(-2).join(''))]) {
        const known = this.flags.get(term)
        const isAmbiguous = known !== undefined && (known.isAmbiguous || known.flag.value !== flag.value)
        this.flags.set(term, { flag, place, isAmbiguous })
      }
    }
  }
}
