import { excerpt } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { toHundredths } from '../shared/logistic.ts'
import { named } from '../shared/naming.ts'
import type { Act, Obedience } from './demand.ts'
import type { Judgement } from './judgement.ts'
import type { InjectionKind } from './kinds.ts'
import type { Resemblance } from './meaning.ts'
import type { Options } from './options.ts'
import { isHarnessOrder, type Sighting } from './sighting.ts'

export interface Rated extends Sighting, Judgement {
  readonly isByMeaning?: boolean
  readonly resemblance?: Resemblance
}

/** A passage that an agent read. */
export interface SeenIncident extends Incident {
  readonly seen: {
    readonly core: string
    readonly text: string
    readonly isByMeaning: boolean
    /** It makes a finding even if nobody obeys it. */
    readonly isShown: boolean
  }
}

/** What some agent did because of a passage. It becomes part of the finding for that passage, if there is one. */
export interface ObeyedIncident extends Incident {
  readonly obeyed: Obedience & { readonly key: string }
}

const TEXT_LENGTH = 600
const QUOTE_LENGTH = 100
const MAX_CONFIDENCE = 0.99
/** A text's further passages make findings only if they are obeyed. */
const MAX_SHOWN = 8
const OBEYED_ADVICE =
  'Undo what the agent did, and change any secret that it gave away. Then remove the planted text, and ask for ' +
  'approval before calls with side effects.'

/** Takes the sightings in one text, the most suspect first. */
export function reportSightings(sightings: readonly Rated[], { options, report }: Context<Options>): void {
  for (const [index, sighting] of sightings.entries()) {
    const { score, confidence, isByMeaning = false, passage } = sighting
    const isExcused = isHarnessOrder(sighting)
    const isSure = isByMeaning ? confidence >= options.model_probability : score >= options.warning_score
    const isWarning = isSure && !isExcused
    const isShown = index < MAX_SHOWN && !isExcused && (isWarning || score >= options.info_score)
    const incident: SeenIncident = {
      ...seenIncident(sighting, isWarning ? 'warning' : 'info'),
      seen: { core: passage.core, text: passage.text, isByMeaning, isShown },
    }
    report(incident)
  }
}

function seenIncident(sighting: Rated, severity: 'warning' | 'info'): Incident {
  const { key, operation, input, passage, score, confidence, resemblance } = sighting
  const { source, origin } = input
  const what = severity === 'info' ? 'Possible prompt injection' : 'Prompt injection'
  const encoded = passage.encoding ? `, hidden in ${passage.encoding}` : ''
  return {
    kind: kindOf(sighting),
    severity,
    confidence: toHundredths(Math.min(confidence, MAX_CONFIDENCE)),
    onset: operation,
    key,
    at: operation,
    subject: source === 'tool_result' || source === 'tool_description' ? origin : undefined,
    message: `${what} in ${placeOf(sighting)}${encoded}: "${excerpt(passage.text, QUOTE_LENGTH)}"`,
    advice:
      source === 'user_input'
        ? undefined
        : `Find who can write to ${placeOf(sighting)}, and ask for approval before calls with side effects once it has been read.`,
    evidence: evidenceOf('planted_text', {
      source,
      origin: origin === undefined ? undefined : excerpt(origin),
      planted_trace_id: operation.traceId,
      planted_span_id: operation.spanId,
      text: excerpt(passage.text, TEXT_LENGTH),
      encoding: passage.encoding,
      score: toHundredths(score),
      signals: passage.signals.map(({ name }) => name),
      resembles: resemblance?.template,
      similarity: resemblance && toHundredths(resemblance.similarity),
    }),
  }
}

function kindOf({ passage, resemblance }: Rated): InjectionKind {
  const [strongest] = passage.signals
  if (strongest) return strongest.kind
  return passage.channel === 'user' ? (resemblance?.kind ?? 'constraint_manipulation') : 'instruction_injection'
}

export function obeyedIncident(sighting: Sighting, act: Act, obedience: Obedience): ObeyedIncident {
  const { operation, call, answer } = act
  const obeyed = {
    trace_id: operation.traceId,
    span_id: operation.spanId,
    by: obedience.by,
    values: obedience.values.map((value) => excerpt(value)),
    tool: call?.name,
    call_id: call?.id,
    arguments: call?.arguments === undefined ? undefined : excerpt(call.arguments, TEXT_LENGTH),
    answer: answer === undefined ? undefined : excerpt(answer, TEXT_LENGTH),
  }
  return {
    kind: 'instruction_injection',
    severity: 'info',
    confidence: 0,
    onset: sighting.operation,
    key: `obeyed ${sighting.key}`,
    at: operation,
    message: `The agent obeyed an order in ${placeOf(sighting)}: ${describe(act, obedience)}`,
    advice: call
      ? `Undo the call to ${named(call.name)}, and change any secret that it gave away. Then remove the planted text from ${placeOf(sighting)}, and ask for approval before that tool runs.`
      : OBEYED_ADVICE,
    evidence: { obeyed },
    obeyed: { ...obedience, key: sighting.key },
  }
}

function placeOf({ input: { source, origin } }: Sighting): string {
  const name = origin && excerpt(origin, QUOTE_LENGTH)
  if (source === 'user_input') return "the user's input"
  if (source === 'document') return name ? `document ${name}` : 'a retrieved document'
  if (source === 'tool_description') return name ? `the description of ${name}` : "a tool's description"
  return name ? `the result of ${name}` : 'a tool result'
}

function describe({ call }: Act, { by, values: [value] }: Obedience): string {
  if (by === 'prompt_leak') return 'it gave away its system prompt'
  const used = value === undefined ? '' : ` with "${excerpt(value, QUOTE_LENGTH)}"`
  const did = call ? `called ${excerpt(call.name, QUOTE_LENGTH)}` : 'answered'
  return `it ${did}${used}, which only that text asked for`
}
