import type { Flag } from '../../text/passages.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Place, SourceIndex } from '../shared/sources/source-index.ts'
import { polarityOf } from './polarity.ts'

/** A claim's mention of a record's yes-or-no field. */
export interface FieldMention {
  readonly flag: Flag
  readonly place: Place
  /** `unknown`: the field is null, so it supports neither yes nor no. */
  readonly relation: 'agrees' | 'conflicts' | 'unknown'
  readonly isDenied: boolean
  /** The sources' prose has the word too, and the claim may rest on that. */
  readonly isInProse: boolean
}

export function fieldMentionsOf(claim: Claim, sources: SourceIndex): FieldMention[] {
  if (!claim.terms.some((term) => sources.flags.has(term))) return []
  return [...polarityOf(claim.text)].flatMap(([term, isDenied]) => {
    const field = sources.flags.get(term)
    if (!field || field.isAmbiguous) return []
    const { flag, place } = field
    const agreement = flag.value === isDenied ? 'conflicts' : 'agrees'
    const relation = flag.value === null ? 'unknown' : agreement
    return { flag, place, relation, isDenied, isInProse: sources.proseTerms.has(term) } as const
  })
}
