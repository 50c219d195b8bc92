import { z } from 'zod'
import { excerpt } from '../../../support/text.ts'
import type { Context } from '../../detector.ts'
import type { EvidenceShapes, Fields, Json } from '../../evidence.ts'
import { evidenceOf } from '../../evidence.ts'
import type { Incident } from '../../incident.ts'
import { toHundredths } from '../logistic.ts'
import type { Answer } from './answers.ts'
import type { Claim } from './claims.ts'
import { isEvidence, type Place } from './source-index.ts'

/** One way in which a claim departs from the sources. */
export interface Fault {
  readonly kind: string
  readonly claim: Claim
  readonly message: string
  readonly confidence: number
  /** Too weak for a warning. */
  readonly isWeak: boolean
  /** The passage to show beside the claim, where it is not simply the one that shares most words. */
  readonly place?: Place
  readonly details?: Fields
}

export const strictOption = z
  .boolean()
  .default(false)
  .describe('Hold answers drawn from tool results or the prompt to the standard of those drawn from a retrieval.')

export const NEEDS_SOURCES = 'message content, with retrieved documents or tool results to hold the answer against'
export const NOT_ENGLISH = 'the answer or its sources are not in English, so only figures and links were checked'

const MAX_CLAIMS_SHOWN = 5
const QUOTE_LENGTH = 300
const MAX_WEAK_CONFIDENCE = 0.4
const CANDIDATES = 5

/** Reports one finding for each kind of fault in an answer, led by its strongest claim. */
export function reportFaults(context: Context<unknown>, answer: Answer, faults: readonly Fault[]): void {
  const ranked = faults.toSorted((a, b) => Number(a.isWeak) - Number(b.isWeak) || b.confidence - a.confidence)
  for (const kind of new Set(ranked.map((fault) => fault.kind))) {
    const ofKind = ranked.filter((fault) => fault.kind === kind)
    const [first, ...others] = ofKind as [Fault, ...Fault[]]
    const isWeak = first.isWeak || !answer.hasAllSources
    const more = others.slice(0, MAX_CLAIMS_SHOWN - 1).map((fault) => claimEvidenceOf(answer, fault))
    context.report({
      kind,
      key: kind,
      severity: isWeak ? 'info' : 'warning',
      confidence: toHundredths(isWeak ? Math.min(first.confidence, MAX_WEAK_CONFIDENCE) : first.confidence),
      onset: answer.operation,
      at: answer.operation,
      subject: answer.operation.model,
      message: first.message,
      count: ofKind.length,
      evidence: evidenceOf('claim', {
        ...claimEvidenceOf(answer, first),
        other_claims: more.length > 0 ? more : undefined,
      }),
    })
  }
}

export function claimsShownBy({ evidence }: Incident): (Json | undefined)[] {
  const others: readonly Incident['evidence'][] = Array.isArray(evidence.other_claims) ? evidence.other_claims : []
  return [evidence, ...others].map(({ claim }) => claim)
}

/** The user's question shares most words with any answer, so a document or tool result is shown where one fits. */
function nearestPlace(answer: Answer, claim: Claim): Place | undefined {
  const sources = answer.sources()
  const places = sources.search(claim.terms, CANDIDATES).map(({ place }) => place)
  return places.find(({ source }) => isEvidence(source)) ?? sources.latestEvidence ?? places[0]
}

function claimEvidenceOf(answer: Answer, fault: Fault): EvidenceShapes['claim'] & Fields {
  const place = fault.place ?? nearestPlace(answer, fault.claim)
  return {
    claim: excerpt(fault.claim.text, QUOTE_LENGTH),
    source: place ? excerpt(place.passage.text, QUOTE_LENGTH) : null,
    source_name: place && excerpt(place.source.name ?? place.source.origin),
    source_span_id: place?.source.spanId,
    ...fault.details,
  }
}
