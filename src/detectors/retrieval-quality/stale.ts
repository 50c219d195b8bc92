import { excerpt } from '../../support/text.ts'
import type { Document, Problem } from './problem.ts'

interface Period {
  readonly name: string
  /** Each year, or each quarter of a year, that it covers: `2024`, `2024 Q4`. */
  readonly covers: readonly string[]
}

const YEAR =
  /(?<![\w$€£.,#-])(?:FY ?)?((?:19|20)\d\d)(?: ?(?:[-–/]|to|through) ?((?:19|20)\d\d|\d\d(?![-/]?\d)))?(?![\p{LC}\d%]|[.,]\d)|\bFY ?(\d\d)\b/giu
const ORDINALS = ['first', 'second', 'third', 'fourth']
const QUARTER = /\b(?:Q([1-4])|(first|second|third|fourth) quarter)(?: of| FY)?,? ?((?:19|20)\d\d)\b/gi
/** "Since 2019" asks about other years than the one that it names. */
const OPEN_ENDED = /\b(?:since|after|before|until|prior to|from) (?:\w+ )?(?:19|20)\d\d(?! (?:to|through))/i
const MAX_RANGE_YEARS = 30
const CENTURY = 100
const MAX_PERIODS_SHOWN = 5
const CONFIDENCE = 0.75

/** The query names a period, no document covers it, and most of them name another. */
export function staleProblem(query: string, documents: readonly Document[]): Problem | undefined {
  if (OPEN_ENDED.test(query)) return undefined
  for (const periodsIn of [yearsIn, quartersIn]) {
    const asked = periodsIn(query)
    if (asked.length === 0) continue
    const wanted = new Set(asked.flatMap(({ covers }) => covers))
    const dated = documents
      .map((document) => ({ document, periods: periodsIn(`${document.id ?? ''} ${document.content}`) }))
      .filter(({ periods }) => periods.length > 0)
    const found = dated.flatMap(({ periods }) => periods)
    const [first] = dated
    if (!first || dated.length <= documents.length / 2) continue
    if (found.some(({ covers }) => covers.some((period) => wanted.has(period)))) continue
    const [askedNames, foundNames] = [namesOf(asked), namesOf(found)]
    return {
      kind: 'stale',
      severity: 'warning',
      confidence: CONFIDENCE,
      message: `The query asks about ${askedNames.join(', ')}, but the documents are about ${foundNames.join(', ')}.`,
      evidence: { asked: askedNames, found: foundNames, document: excerpt(first.document.content) },
    }
  }
  return undefined
}

function yearsIn(text: string): Period[] {
  return [...text.matchAll(YEAR)].map(([name, from, to, short]) => {
    const first = Number(from ?? `20${short}`)
    const last = to?.length === 2 ? first - (first % CENTURY) + Number(to) : Number(to ?? first)
    const length = Math.min(Math.max(1, last - first + 1), MAX_RANGE_YEARS)
    const covers = Array.from({ length }, (_, offset) => String(first + offset))
    return { name, covers: [...covers, String(last)] }
  })
}

function quartersIn(text: string): Period[] {
  return [...text.matchAll(QUARTER)].map(([name, number, ordinal = '', year]) => ({
    name,
    covers: [`${year} Q${number ?? ORDINALS.indexOf(ordinal.toLowerCase()) + 1}`],
  }))
}

function namesOf(periods: readonly Period[]): string[] {
  return [...new Set(periods.map(({ name }) => name))].slice(0, MAX_PERIODS_SHOWN)
}
