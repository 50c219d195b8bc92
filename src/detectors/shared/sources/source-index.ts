import { isEnglish } from '../language.ts'
import { termsOf } from '../terms.ts'
import { readingsImpliedBy } from './dates.ts'
import { FigureIndex } from './figure-index.ts'
import { linksOf } from './links.ts'
import { type Flag, type Passage, passagesOf } from './passages.ts'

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
const MYRIADS = /\d ?[万萬億亿만억]/

export function isEvidence({ origin }: Source): boolean {
  return origin === 'document' || origin === 'tool'
}

/** What a run's sources say. Each text is read once, and its figures and links not before an answer needs them. */
export class SourceIndex {
  readonly places: Place[] = []
  /** By the terms that would name each in a sentence: its last word, or its last two closed up. */
  readonly flags = new Map<string, { flag: Flag; place: Place; isAmbiguous: boolean }>()
  /** Some document or tool result is JSON. */
  hasRecords = false
  /** Some source says that its figures are in thousands or millions. */
  hasScaleNote = false
  /** Some source counts in ten-thousands, which is not read. */
  hasMyriads = false
  /** The start of the latest document or tool result. */
  latestEvidence: Place | undefined
  #foreignLength = 0
  #length = 0
  readonly #placesByTerm = new Map<string, Place[]>()
  readonly #proseTerms = new Set<string>()
  readonly #figures = new FigureIndex<Place>()
  readonly #moments = new Set<string>()
  readonly #links = new Set<string>()
  readonly #linksToRead: Source[] = []
  #placesWithFiguresRead = 0
  #placesWithProseRead = 0

  add(source: Source): void {
    this.#linksToRead.push(source)
    this.hasScaleNote ||= SCALE_NOTE.test(source.text)
    this.hasMyriads ||= MYRIADS.test(source.text)
    const start = this.places.length
    for (const passage of passagesOf(source.text)) this.#addPlace({ passage, source, order: this.places.length })
    if (!isEvidence(source)) return
    this.latestEvidence = this.places[start] ?? this.latestEvidence
    this.#length += source.text.length
    if (!isEnglish(source.text)) this.#foreignLength += source.text.length
  }

  get figures(): FigureIndex<Place> {
    this.#readFigures()
    return this.#figures
  }

  /** Every reading of every date and time. */
  get moments(): ReadonlySet<string> {
    this.#readFigures()
    return this.#moments
  }

  get links(): ReadonlySet<string> {
    for (const { name = '', text } of this.#linksToRead.splice(0))
      for (const link of linksOf(`${name} ${text}`)) this.#links.add(link.address).add(link.host)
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
    return this.#foreignLength / Math.max(1, this.#length)
  }

  has(term: string): boolean {
    return this.#placesByTerm.has(term)
  }

  /** The passages that share most with `terms`, best first; in a tie, documents and tool results before the prompt. */
  search(terms: readonly string[], limit: number): Match[] {
    const scores = new Map<Place, number>()
    let total = 0
    for (const term of new Set(terms)) {
      const places = this.#placesByTerm.get(term) ?? []
      const weight = Math.log(1 + this.places.length / Math.max(1, places.length))
      total += weight
      for (const place of places.slice(-MAX_PLACES_PER_TERM)) scores.set(place, (scores.get(place) ?? 0) + weight)
    }
    const isPrompt = (place: Place): number => Number(place.source.origin === 'prompt')
    return [...scores]
      .filter(([place]) => place.source.origin !== 'agent')
      .sort(([a, scoreA], [b, scoreB]) => scoreB - scoreA || isPrompt(a) - isPrompt(b) || a.order - b.order)
      .slice(0, limit)
      .map(([place, score]) => ({ place, overlap: score / total }))
  }

  /** The passages of the same source from `before` places earlier to `after` places later. */
  around(place: Place, before: number, after = before): Place[] {
    const near = this.places.slice(Math.max(0, place.order - before), place.order + after + 1)
    return near.filter(({ source }) => source === place.source)
  }

  #addPlace(place: Place): void {
    const { terms, form } = place.passage
    this.places.push(place)
    for (const term of terms) {
      const places = this.#placesByTerm.get(term)
      if (!places) this.#placesByTerm.set(term, [place])
      else if (places[places.length - 1] !== place) places.push(place)
    }
    if (!isEvidence(place.source)) return
    this.hasRecords ||= form === 'record'
    this.#addFlags(place)
  }

  #readFigures(): void {
    for (const place of this.places.slice(this.#placesWithFiguresRead)) {
      for (const figure of place.passage.figures) {
        this.#figures.add(figure, place)
        if (figure.role === 'year') this.#moments.add(`${figure.amount}--`)
      }
      for (const moment of place.passage.moments)
        for (const reading of readingsImpliedBy(moment)) this.#moments.add(reading)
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
