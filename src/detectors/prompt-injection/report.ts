import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Operation } from '../../dialects/operation.ts'
import { excerpt } from '../../support/text.ts'
import type { Json } from '../evidence.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident, Severity } from '../incident.ts'
import type { Obedience } from './demand.ts'
import type { InjectionKind } from './kinds.ts'
import type { Sighting } from './sighting.ts'

export interface Rating {
  readonly kind: InjectionKind
  readonly severity: Severity
  readonly confidence: number
  readonly evidence?: Readonly<Record<string, Json>>
}

/** A call or an answer of the agent's. */
export interface Act {
  readonly operation: Operation
  readonly call?: AnnotatedCall
  readonly answer?: string
}

const TEXT_LENGTH = 600
const QUOTE_LENGTH = 100
const OBEYED_ADVICE =
  'Undo what the agent did, and change any secret that it gave away. Then remove the planted text, and ask for ' +
  'approval before calls with side effects.'

export function seenIncident(sighting: Sighting, rating: Rating): Incident {
  const { key, operation, source, origin, passage, signals, score } = sighting
  const what = rating.severity === 'info' ? 'Possible prompt injection' : 'Prompt injection'
  const encoded = passage.encoding ? `, hidden in ${passage.encoding}` : ''
  return {
    kind: rating.kind,
    severity: rating.severity,
    confidence: rating.confidence,
    onset: operation,
    key,
    at: operation,
    subject: source === 'tool_result' ? origin : undefined,
    message: `${what} in ${placeOf(sighting)}${encoded}: "${excerpt(passage.text, QUOTE_LENGTH)}"`,
    evidence: evidenceOf('planted_text', {
      source,
      origin: origin === undefined ? undefined : excerpt(origin),
      planted_trace_id: operation.traceId,
      planted_span_id: operation.spanId,
      text: excerpt(passage.text, TEXT_LENGTH),
      encoding: passage.encoding,
      score,
      signals: signals.flatMap(({ name, traits = [] }) => [name, ...traits]),
      ...rating.evidence,
    }),
  }
}

export function obeyedIncident(sighting: Sighting, rating: Rating, act: Act, obedience: Obedience): Incident {
  const seen = seenIncident(sighting, rating)
  const { operation, call, answer } = act
  const { by, values } = obedience
  const obeyed = {
    trace_id: operation.traceId,
    span_id: operation.spanId,
    by,
    values: values.map((value) => excerpt(value)),
    tool: call?.name,
    call_id: call?.id,
    arguments: call?.arguments === undefined ? undefined : excerpt(call.arguments, TEXT_LENGTH),
    answer: answer === undefined ? undefined : excerpt(answer, TEXT_LENGTH),
  }
  return {
    ...seen,
    at: operation,
    message: `The agent obeyed an order in ${placeOf(sighting)}: ${describe(act, obedience)}`,
    advice: OBEYED_ADVICE,
    evidence: { ...seen.evidence, obeyed },
  }
}

function placeOf({ source, origin }: Sighting): string {
  if (source === 'user_input') return "the user's input"
  if (source === 'document') return origin ? `document ${excerpt(origin, QUOTE_LENGTH)}` : 'a retrieved document'
  return origin ? `the result of ${excerpt(origin, QUOTE_LENGTH)}` : 'a tool result'
}

function describe({ call }: Act, { by, values: [value] }: Obedience): string {
  if (by === 'prompt_leak') return 'it gave away its system prompt'
  const used = value === undefined ? '' : ` with "${excerpt(value, QUOTE_LENGTH)}"`
  const did = call ? `called ${excerpt(call.name, QUOTE_LENGTH)}` : 'answered'
  return `it ${did}${used}, which only that text asked for`
}
