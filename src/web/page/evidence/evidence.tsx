import type { VNode } from 'preact'
import { budget, changedFields, contextUse, series } from './figures.tsx'
import { claims, plantedText, queryAndDocuments, repetition, roleAndAnswer } from './quotes.tsx'
import { Facts, type Fields, isFields, isList, stringsOf } from './values.tsx'
import type { ViewProps } from './view.ts'

const VIEWS = [
  claims,
  plantedText,
  queryAndDocuments,
  roleAndAnswer,
  repetition,
  changedFields,
  contextUse,
  budget,
  series,
]

export function Evidence(props: ViewProps): VNode {
  const view = VIEWS.find(({ fits }) => fits(props.evidence))
  const rest = Object.entries(props.evidence).filter(([key]) => !view?.shows.includes(key))
  return (
    <div class="evidence">
      {view && <view.Component {...props} />}
      <Facts fields={Object.fromEntries(rest)} />
    </div>
  )
}

/** The passages that it quotes, to be marked where a step's whole text is shown. */
export function quotationsOf(evidence: Fields): string[] {
  const { claim, source, text, sample, samples, answer, obeyed, other_claims: others } = evidence
  return [
    ...stringsOf(claim, claim && source, text, sample, samples, answer, isFields(obeyed) ? obeyed.values : null),
    ...(isList(others) ? others.filter(isFields).flatMap(quotationsOf) : []),
  ]
}
