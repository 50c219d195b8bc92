import type { VNode } from 'preact'
import type { EvidenceType, Fields } from '../../../detectors/evidence.ts'
import { isFields, quotesOf, stringsOf } from '../../../findings/quotes.ts'
import { budget, changedFields, contextUse, series } from './figures.tsx'
import { claims, plantedText, queryAndDocuments, repetition, roleAndAnswer } from './quotes.tsx'
import { Facts } from './values.tsx'
import type { View, ViewProps } from './view.ts'

const VIEWS: Readonly<Record<EvidenceType, View>> = {
  repetition,
  claim: claims,
  planted_text: plantedText,
  retrieval: queryAndDocuments,
  role: roleAndAnswer,
  changed_fields: changedFields,
  context_use: contextUse,
  budget,
  series,
}

export function Evidence(props: ViewProps): VNode {
  const { type } = props.evidence
  const view = typeof type === 'string' && Object.hasOwn(VIEWS, type) ? VIEWS[type as EvidenceType] : undefined
  const unlisted = view ? ['type', ...view.shows, ...(view.hides ?? [])] : []
  const rest = Object.entries(props.evidence).filter(([key]) => !unlisted.includes(key))
  return (
    <div class="evidence">
      {view && <view.Component {...props} />}
      <Facts fields={Object.fromEntries(rest)} />
    </div>
  )
}

/** The passages that it quotes, to be marked where a step's whole text is shown. */
export function quotationsOf(evidence: Fields): string[] {
  const used = evidence.type === 'planted_text' && isFields(evidence.obeyed) ? stringsOf(evidence.obeyed.values) : []
  return [...quotesOf(evidence).map(({ text }) => text), ...used]
}
