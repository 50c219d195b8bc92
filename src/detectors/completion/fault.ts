import { excerpt } from '../../support/text.ts'
import type { Fields } from '../evidence.ts'
import { evidenceOf } from '../evidence.ts'
import type { TurnCall } from './turn.ts'

export interface Fault {
  readonly kind: 'false_success' | 'unkept_promise' | 'empty' | 'truncated' | 'gave_up' | 'crashed'
  readonly message: string
  readonly confidence: number
  readonly evidence: Fields
  readonly subject?: string
  readonly advice?: string
}

const EVIDENCE_LENGTH = 300
const MESSAGE_LENGTH = 120

/** As part of a message. */
export function quoted(text: string): string {
  return `"${excerpt(text, MESSAGE_LENGTH)}"`
}

export function endingEvidence(text: string | undefined): Fields {
  return { ending: text && excerpt(text.slice(-EVIDENCE_LENGTH), EVIDENCE_LENGTH) }
}

/** A claim beside the call that belies it, if there is one. */
export function claimEvidence(claim: string, against?: TurnCall, result = against?.call.content?.text): Fields {
  return evidenceOf('claim', {
    claim: excerpt(claim, EVIDENCE_LENGTH),
    source: result === undefined ? null : excerpt(result, EVIDENCE_LENGTH),
    tool: against?.call.name,
    arguments: against?.call.arguments && excerpt(against.call.arguments, EVIDENCE_LENGTH),
    span_ids: against && [(against.call.source ?? against.step.first).spanId],
  })
}
