import type { EvidenceType, Fields, Json } from '../detectors/evidence.ts'

export const isList = (value: Json | undefined): value is readonly Json[] => Array.isArray(value)
export const isFields = (value: Json | undefined): value is Fields =>
  typeof value === 'object' && value !== null && !isList(value)

/** The strings among these values, and in those that are lists. */
export function stringsOf(...values: (Json | undefined)[]): string[] {
  return values
    .flatMap<Json | undefined>((value) => (isList(value) ? value : [value]))
    .filter((value) => typeof value === 'string')
}

/** A passage of a run that a finding quotes. */
export interface Quote {
  readonly label: string
  readonly text: string
  /** The field of the evidence that holds it. */
  readonly key: string
}

const LABELS: Partial<Record<EvidenceType, Readonly<Record<string, string>>>> = {
  repetition: { sample: 'repeats', samples: 'repeats' },
  claim: { claim: 'claim', source: 'nearest source' },
  planted_text: { text: 'planted text' },
  retrieval: { query: 'query' },
  role: { role: 'role', answer: 'answer' },
}

export function quotesOf(evidence: Fields): Quote[] {
  const { type, other_claims: others } = evidence
  const labels = Object.entries(LABELS).find(([name]) => name === type)?.[1] ?? {}
  const own = Object.entries(labels).flatMap(([key, label]) =>
    stringsOf(evidence[key]).map((text) => ({ label, text, key })),
  )
  const more = type === 'claim' && isList(others) ? others.filter(isFields) : []
  return [
    ...own,
    ...more.flatMap((claim) => quotesOf({ ...claim, type }).map((quote) => ({ ...quote, key: 'other_claims' }))),
  ]
}
