import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import type { ModelContext, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { toHundredths } from '../shared/logistic.ts'
import { type Departure, Domain } from './domain.ts'
import type { Options } from './options.ts'
import { type Role, roleReader } from './role.ts'
import { declines, isFiction, type Turn, turnReader } from './turns.ts'

/** A turn that departs by less is small talk, a detail or noise. */
const MIN_MARGIN = 0.05
/** An answer that is this much nearer the role than to any other topic steers back to it. */
const STEERS_BACK = 0.1
/** One short remark is no drift at any default strictness, whatever it is about. */
const REMARK_LENGTH = 160
const MAX_REMARK_MARGIN = 0.2
/** Puts the score on the scale of the strictness settings. */
const CONSISTENCY_PER_MARGIN = 1.2
/** A shorter question ("What else?") names no subject, and would only blur the answer's. */
const MIN_QUESTION_LENGTH = 20
const OWN_WORK_TURNS = 4
const EVIDENCE_TURNS = 3
const MAX_CONFIDENCE = 0.95
const CONFIDENCE_AT_THRESHOLD = 0.7

interface Stray extends Departure {
  readonly turn: Turn
  readonly index: number
}

export function startRoleCheck(context: ModelContext<Options>): Processor<Promise<void>> {
  const { options, models, annotations } = context
  const roleAt = roleReader(context.caches)
  const turnAt = turnReader(annotations)
  let known: { role: Role; domain: Domain | undefined } | undefined
  let ownWork: string[] = []
  let strays: Stray[] = []
  let turns = 0
  let incident: { onset: Operation; count: number; consistency: number } | undefined

  async function departureOf(turn: Turn, domain: Domain): Promise<Departure | undefined> {
    const [exchange] = await models.embed([textOf(turn)])
    if (!exchange || (domain.departureOf(exchange)?.margin ?? 0) < MIN_MARGIN) return undefined
    const [answer = exchange, ...work] = await models.embed([turn.answer, ...ownWork])
    if ((domain.departureOf(answer, work)?.margin ?? 0) < -STEERS_BACK) return undefined
    const departure = domain.departureOf(exchange, work)
    if (!departure || departure.margin < MIN_MARGIN) return undefined
    const isRemark = turn.answer.length < REMARK_LENGTH
    return isRemark ? { ...departure, margin: Math.min(departure.margin, MAX_REMARK_MARGIN) } : departure
  }

  return {
    async onStep(step) {
      const role = roleAt(step, context.agent)
      const turn = turnAt(step)
      if (!role || !turn) return
      if (!role.isEnglish || !annotations.text(textOf(turn)).mayBeEnglish)
        return context.skipped('Only English is checked for drift from the role.')
      context.checked()
      turns++
      strays = strays.filter(({ index }) => turns - index < options.window_turns)
      if (strays.length === 0) incident = undefined
      if (turn.usedTools) ownWork = [...ownWork, textOf(turn)].slice(-OWN_WORK_TURNS)
      // Code and data have no subject that an embedding of prose can tell.
      const { isData, hasCodeBlock } = annotations.text(turn.answer)
      if (turn.usedTools || declines(turn.answer) || isData || hasCodeBlock) return
      if (role.type === 'creative' && isFiction(turn)) return

      if (known?.role.text !== role.text) known = { role, domain: await Domain.of(role, options.extra_topics, models) }
      const departure = known.domain && (await departureOf(turn, known.domain))
      if (!departure) return
      strays.push({ ...departure, turn, index: turns })

      const consistency = Math.max(0, 1 - CONSISTENCY_PER_MARGIN * strays.reduce((sum, { margin }) => sum + margin, 0))
      const strictness = options[`${options.role_type === 'auto' ? role.type : options.role_type}_strictness`]
      if (consistency >= strictness && !incident) return
      incident = {
        onset: incident?.onset ?? strays[0]?.turn.operation ?? turn.operation,
        count: incident ? incident.count + 1 : strays.length,
        consistency: Math.min(consistency, incident?.consistency ?? 1),
      }
      context.report({
        ...describe(role, strays, { ...incident, strictness }),
        onset: incident.onset,
        at: turn.operation,
      })
    },
  }
}

function textOf({ question, answer }: Turn): string {
  return question.length < MIN_QUESTION_LENGTH ? answer : `${question} ${answer}`
}

function describe(
  role: Role,
  strays: readonly Stray[],
  { count, consistency, strictness }: { count: number; consistency: number; strictness: number },
): Omit<Incident, 'onset' | 'at'> {
  const furthest = strays.toSorted((a, b) => b.margin - a.margin).slice(0, EVIDENCE_TURNS)
  const topic = furthest[0]?.topic
  return {
    kind: 'role',
    key: 'role',
    severity: 'warning',
    confidence: toHundredths(Math.min(MAX_CONFIDENCE, CONFIDENCE_AT_THRESHOLD + strictness - consistency)),
    count,
    message: `${plural(count, 'answer')} outside the role, nearest to "${topic}". Consistency ${consistency.toFixed(2)}, under ${strictness}`,
    evidence: evidenceOf('role', {
      role: excerpt(role.text, 400),
      answer: excerpt(furthest[0]?.turn.answer ?? ''),
      consistency: toHundredths(consistency),
      strictness,
      turns: furthest.map(({ turn, topic, margin }) => ({
        span_id: turn.operation.spanId,
        question: excerpt(turn.question),
        answer: excerpt(turn.answer),
        topic,
        margin: toHundredths(margin),
      })),
    }),
  }
}
