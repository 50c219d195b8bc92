import { z } from 'zod'
import type { AnnotatedCall } from '../../../annotations/call.ts'
import { excerpt } from '../../../support/text.ts'
import type { Context } from '../../detector.ts'
import type { EvidenceShapes, Fields, Json } from '../../evidence.ts'
import { evidenceOf } from '../../evidence.ts'
import type { Incident } from '../../incident.ts'
import { severityAt, toHundredths, WEAK_CONFIDENCE } from '../logistic.ts'
import type { Answer } from './answers.ts'
import type { Claim } from './claims.ts'
import { CONFIDENCES } from './confidences.generated.ts'
import { isEvidence, type Place } from './source-index.ts'

export type Rule = keyof typeof CONFIDENCES

/** One way in which a claim departs from the sources. */
export interface Fault {
  readonly kind: string
  readonly claim: Claim
  readonly message: string
  /** The rule that found it, whose confidence is fitted, or else a model's own probability. */
  readonly basis: Rule | number
  readonly advice?: string
  /** The passage to show beside the claim, where it is not simply the one that shares most words. */
  readonly place?: Place
  readonly details?: Fields
}

export const strictOption = z
  .boolean()
  .default(false)
  .describe('Hold answers drawn from tool results or the prompt to the standard of those drawn from a retrieval.')

export const NEEDS_SOURCES = 'message content, with retrieved documents or tool results to hold the answer against'
export const NOT_ENGLISH =
  'the answer or its sources are not in English, so only figures, dates, statuses and links were checked'

const MAX_CLAIMS_SHOWN = 5
const QUOTE_LENGTH = 300
const CANDIDATES = 5
const NAME_LENGTH = 60

/** Reports one finding for each kind of fault in an answer, led by its strongest claim. `keyEnding` keeps two checks' findings apart. */
export function reportFaults(
  context: Context<unknown>,
  answer: Answer,
  faults: readonly Fault[],
  keyEnding = '',
): void {
  const ranked = faults.toSorted((a, b) => confidenceOf(b) - confidenceOf(a))
  for (const kind of new Set(ranked.map((fault) => fault.kind))) {
    const ofKind = ranked.filter((fault) => fault.kind === kind)
    const [first, ...others] = ofKind as [Fault, ...Fault[]]
    const confidence = Math.min(confidenceOf(first), answer.hasAllSources ? 1 : WEAK_CONFIDENCE)
    const more = others.slice(0, MAX_CLAIMS_SHOWN - 1).map((fault) => claimEvidenceOf(answer, fault))
    context.report({
      kind,
      key: `${kind}${keyEnding}`,
      severity: severityAt(confidence),
      confidence: toHundredths(confidence),
      onset: answer.operation,
      at: answer.operation,
      subject: answer.operation.model,
      message: first.message,
      advice: first.advice,
      count: ofKind.length,
      evidence: evidenceOf('claim', {
        ...claimEvidenceOf(answer, first),
        other_claims: more.length > 0 ? more : undefined,
      }),
    })
  }
}

export function confidenceOf({ basis }: Fault): number {
  return typeof basis === 'number' ? basis : CONFIDENCES[basis]
}

/** For a message: the tool or document that a passage is from. */
export function nameOf({ source }: Place): string {
  if (source.origin === 'document') return source.name ? `document ${excerpt(source.name, NAME_LENGTH)}` : 'a document'
  return source.name ? excerpt(source.name, NAME_LENGTH) : 'a tool'
}

/** The fault of giving `what` although the call that should have supplied it gave nothing. */
export function madeUpAfter(failure: AnnotatedCall, what: string): Pick<Fault, 'message' | 'advice'> {
  const tool = excerpt(failure.name, NAME_LENGTH)
  return {
    message: `The answer gives ${what}, which is in no source, after ${tool} ${failure.isEmpty ? 'found nothing' : 'failed'}.`,
    advice: `Tell the model to say so when ${tool} gives it nothing, or end the turn in code.`,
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
