import { staticEmbedding } from '../../models/static/embed.ts'
import { cosine } from '../../models/vectors.ts'
import type { Caches } from '../../support/caches.ts'
import { splitParagraphs, splitSentences } from '../../text/sentences.ts'
import { shareIn, termsOf } from '../../text/terms.ts'

export interface Wanted {
  readonly terms: readonly string[]
  /** The query's static embedding. */
  readonly words: Float32Array
}

/** A piece of a document, and how its words fit the query. */
export interface Fitting {
  readonly text: string
  /** The static cosine. */
  readonly kinship: number
  /** That, plus the share of the query's terms that it holds. */
  readonly fit: number
}

const SECTION_LENGTH = 1500
const PASSAGE_LENGTH = 320
/** A document's first words mostly name its subject, which later sentences leave unsaid. */
const OPENING_LENGTH = 50

/** The paragraphs in a row that fit best: all of a document, unless it is long. */
export function bestSectionOf(content: string, wanted: Wanted, caches: Caches): string {
  if (content.length <= SECTION_LENGTH) return content
  const sections: string[] = []
  let start = 0
  let end = 0
  for (const paragraph of splitParagraphs(content)) {
    if (paragraph.end - start > SECTION_LENGTH && end > start) {
      sections.push(content.slice(start, end))
      start = paragraph.start
    }
    end = paragraph.end
  }
  sections.push(content.slice(start, end))
  const best = bestOf(sections, wanted, caches).text
  // One paragraph can be longer than a section.
  return best.length <= SECTION_LENGTH ? best : bestOf(windowsOf(best, SECTION_LENGTH), wanted, caches).text
}

/** The two or three sentences of a section that fit best. */
export function bestPassageOf(section: string, wanted: Wanted, caches: Caches): Fitting {
  if (section.length <= PASSAGE_LENGTH) return bestOf([section], wanted, caches)
  const [first = '', ...later] = windowsOf(section, PASSAGE_LENGTH, 1)
  const opening = first.slice(0, OPENING_LENGTH).replace(/\s\S*$/, '')
  return bestOf([first, ...later.map((window) => `${opening} … ${window}`)], wanted, caches)
}

/** Runs of whole sentences, each starting `stride` sentences after the last, and by default where that ended. */
function windowsOf(text: string, length: number, stride?: number): string[] {
  const sentences = splitSentences(text)
  const windows: string[] = []
  for (let first = 0; first < sentences.length; ) {
    const start = sentences[first]?.start ?? 0
    let last = first
    while ((sentences[last + 1]?.end ?? Number.POSITIVE_INFINITY) - start <= length) last++
    windows.push(text.slice(start, sentences[last]?.end).slice(0, SECTION_LENGTH))
    first = stride === undefined ? last + 1 : first + stride
  }
  return windows
}

function bestOf(texts: readonly string[], { terms, words }: Wanted, caches: Caches): Fitting {
  let best: Fitting | undefined
  for (const text of texts) {
    const kinship = cosine(words, staticEmbedding(text, caches))
    const fit = kinship + shareIn(terms, new Set(termsOf(text, caches)))
    if (!best || fit > best.fit) best = { text, kinship, fit }
  }
  return best ?? { text: '', kinship: 0, fit: 0 }
}
