import { flatMap } from '../../support/arrays.ts'
import { excerpt, matchesOf } from '../../support/text.ts'
import { readFigures } from '../../text/figures/figures.ts'
import { linksOf, MAY_HOLD_EXPLICIT_LINK } from '../../text/links.ts'
import { termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'

const NAME = String.raw`\p{Lu}[\p{L}'’-]{1,30}`
const YEAR = String.raw`(?:19|20)\d\d`
const NAMES = `${NAME}(?: ${NAME}){0,3}`
const WORK = '(?:study|paper|survey|report|article)'
const AUTHOR_AND_YEAR = [
  new RegExp(String.raw`(?<=\b[Aa] )${YEAR} (${NAMES}) ${WORK}\b`, 'gu'),
  new RegExp(String.raw`\b${YEAR} ${WORK} (?:by|from|(?:published )?in) (?:the )?(${NAMES})(?![\p{L}]| et al)`, 'gu'),
  new RegExp(String.raw`(?<!\p{L})(${NAME}) et al\b\.?,? ?(?:\(?${YEAR}\)?)?`, 'gu'),
  new RegExp(`(?<=[(;] ?)(${NAME})(?: (?:&|and) ${NAME})?, ${YEAR}[a-z]?(?=[,;)])`, 'gu'),
  new RegExp(String.raw`(?<=(?:ccording to|study by|paper by) )(${NAME})(?: (?:&|and) ${NAME})? \(${YEAR}\)`, 'gu'),
]
/** A quick test, which every pattern above passes. */
const MAY_CITE_A_PAPER = new RegExp(`${YEAR}| et al`)
const NUMBERED = /(?<![\w\]])\[(?:(?:doc|document|source|passage) ?)?(\d{1,2})\](?!\()/gi
const PLACEHOLDER_HOST = /^(?:localhost|127\.0\.0\.1|(?:.+\.)?example\.(?:com|org|net))(?::\d+)?$/

/** Links, papers and numbered references that no source holds. */
export function citationFaults(answer: Answer, claim: Claim): Fault[] {
  const found = [...absentLinks(answer, claim), ...absentPapers(answer, claim), ...absentNumbers(answer, claim)]
  return found.map(({ citation, isWeak }) => ({
    kind: 'citation',
    claim,
    message: `The answer cites ${excerpt(citation)}, which none of the run's sources holds. It may still exist elsewhere.`,
    basis: isWeak ? 'citation_guessed' : 'citation_absent',
    details: { citation: excerpt(citation) },
  }))
}

interface Absent {
  readonly citation: string
  readonly isWeak: boolean
}

function absentLinks(answer: Answer, claim: Claim): Absent[] {
  if (!MAY_HOLD_EXPLICIT_LINK.test(claim.text)) return []
  const links = linksOf(claim.text).filter(({ isExplicit, host }) => isExplicit && !PLACEHOLDER_HOST.test(host))
  return links
    .filter(({ address }) => !answer.sources().links.has(address))
    .map(({ text, address, host }) => {
      // A site's front page is general knowledge, and an agent builds links to a site that it works with.
      const isBuilt = !answer.isStrict && answer.sources().links.has(host)
      return { citation: text, isWeak: address === host || isBuilt }
    })
}

function absentPapers(answer: Answer, claim: Claim): Absent[] {
  if (!MAY_CITE_A_PAPER.test(claim.text)) return []
  // In "(March, 2020)" the name is a month's.
  return flatMap(AUTHOR_AND_YEAR, (pattern) => matchesOf(pattern, claim.text))
    .filter(([, author = '']) => readFigures(`${author} 2000`).moments.length === 0)
    .filter(([, author = '']) => !termsOf(author).every((term) => answer.sources().has(term)))
    .map(([citation]) => ({ citation: citation.trim(), isWeak: !answer.isStrict && !citation.includes('et al') }))
}

function absentNumbers(answer: Answer, claim: Claim): Absent[] {
  if (!answer.isStrict || answer.documentCount === 0) return []
  const isCopied = (number: number): boolean =>
    answer
      .sources()
      .figures.near(number, 0)
      .some(({ where }) => where.passage.text.includes(`[${number}]`))
  return [...claim.text.matchAll(NUMBERED)]
    .filter(([, number]) => Number(number) > answer.documentCount && !isCopied(Number(number)))
    .map(([citation]) => ({ citation, isWeak: false }))
}
