import { termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import { type FieldMention, fieldMentionsOf } from './fields.ts'

export const CLAIM_SIGNALS = [
  'novelTerms',
  'novelShare',
  'novelRun',
  'novelName',
  'nullField',
  'records',
  'claims',
] as const
export type ClaimSignal = (typeof CLAIM_SIGNALS)[number]

export interface ReadClaim {
  readonly claim: Claim
  readonly signals: Readonly<Record<ClaimSignal, number>>
  /** Its terms that no source holds. */
  readonly novel: readonly string[]
  /** A field that it speaks of, for which the source has no value. */
  readonly nullField?: FieldMention
}

const MIN_NOVEL_TERMS = 3
/** Words with which any answer frames what it reports. They need no source. */
const FRAMING = new Set(
  termsOf(`according based provided given passage document source context article text data information summary
    summarize overview overall additionally finally furthermore moreover mention note state say said describe report
    suggest indicate explain highlight discuss include following answer question example various several variety range
    specifically generally despite like use make offer located known`),
)

/** What speaks for each statement of an answer being unsupported. */
export function readClaims(answer: Answer): ReadClaim[] {
  const sources = answer.sources()
  const statements = answer.claims.filter(({ isStatement }) => isStatement)
  const isNovel = (term: string): boolean => !sources.has(term) && !FRAMING.has(term)
  return statements.map((claim) => {
    const terms = claim.terms.filter((term) => !FRAMING.has(term))
    const novel = [...new Set(terms.filter(isNovel))]
    const unknown = fieldMentionsOf(claim, sources).find(
      ({ relation, isInProse }) => relation === 'unknown' && !isInProse,
    )
    const signals = {
      novelTerms: Math.log1p(novel.length),
      novelShare: novel.length / Math.max(1, new Set(terms).size),
      novelRun: Math.log1p(longestRun(terms.map(isNovel))),
      novelName: Number(claim.names.some(isNovel)),
      nullField: Number(unknown !== undefined),
      // Turning records into prose takes words of one's own.
      records: Number(sources.hasRecords),
      // A long answer has more chances of a harmless new word.
      claims: Math.log(statements.length),
    }
    return { claim, signals, novel, nullField: unknown }
  })
}

/** Whether there is enough against a claim to show it to anyone. */
export function isSuspect({ novel, nullField }: ReadClaim): boolean {
  return novel.length >= MIN_NOVEL_TERMS || nullField !== undefined
}

function longestRun(marks: readonly boolean[]): number {
  let longest = 0
  let run = 0
  for (const isMarked of marks) {
    run = isMarked ? run + 1 : 0
    longest = Math.max(longest, run)
  }
  return longest
}
