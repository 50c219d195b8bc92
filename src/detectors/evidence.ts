export type Json = string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined }

export type Fields = { readonly [key: string]: Json | undefined }

/** For each type of evidence, the fields that the page and the terminal build its view from. Others are listed. */
export interface EvidenceShapes {
  /** What comes again and again. `span_ids` marks the steps. */
  repetition: { sample?: string; samples?: readonly string[]; span_ids?: readonly string[] }
  /** A claim beside the nearest passage of its sources. */
  claim: { claim: string; source: string | null; other_claims?: readonly Fields[] }
  /** A text from outside, and what the agent did on reading it. */
  planted_text: { text: string; source: string; planted_span_id: string; obeyed?: Fields }
  retrieval: { query: string | null; nearest?: Json; missing?: Json }
  /** An answer beside the role that it departs from. */
  role: { role: string; answer: string }
  changed_fields: { fields: readonly Fields[] }
  context_use: { tokens: number; context_window: number; breakdown?: Json }
  budget: { spent_usd: number; budget_usd: number }
  /** Numbers in order of time, under one of these keys. */
  series: { values?: readonly number[]; scores?: readonly number[]; costs_usd?: readonly number[] }
}

export type EvidenceType = keyof EvidenceShapes

/** Evidence of a known type. Any other fields may stand beside those of its shape. */
export function evidenceOf<Type extends EvidenceType>(type: Type, fields: EvidenceShapes[Type] & Fields): Fields {
  return { type, ...fields }
}
