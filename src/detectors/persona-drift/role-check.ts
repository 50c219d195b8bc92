import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import type { ModelContext, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Incident } from '../incident.ts'
import { probabilityOf, probabilityOfAny, severityAt, toHundredths } from '../shared/logistic.ts'
import type { Options } from './options.ts'
import { type Role, roleReader } from './role.ts'
import { RoleFit } from './role-fit.ts'
import { isExempt, subjectTextOf, type Turn, turnReader } from './turns.ts'
import { ROLE_WEIGHTS } from './weights.generated.ts'

/** An assistant's default strictness is then reached where drift is as likely as not. */
const CONSISTENCY_PER_PROBABILITY = 0.7
/** A turn with a lower probability is plainly in role. */
const MIN_STRAY = 0.05
const OWN_WORK_TURNS = 4
const EVIDENCE_TURNS = 3
const MAX_CONFIDENCE = 0.95

interface JudgedTurn {
  readonly turn: Turn
  readonly index: number
  /** That it is outside the role. */
  readonly probability: number
}

export function startRoleCheck(context: ModelContext<Options>): Processor<Promise<void>> {
  const { options, models, annotations } = context
  const roleAt = roleReader(context.caches)
  const turnAt = turnReader(annotations)
  let known: { role: Role; fit: RoleFit | undefined } | undefined
  let ownWork: string[] = []
  let unjudged: { turn: Turn; index: number }[] = []
  let judged: JudgedTurn[] = []
  let turns = 0
  let incident: { onset: Operation; count: number; probability: number } | undefined

  return {
    async onStep(step) {
      const role = roleAt(step, context.agent)
      const turn = turnAt(step)
      if (!role || !turn) return
      if (!role.isEnglish || !annotations.text(`${turn.question} ${turn.answer}`).mayBeEnglish)
        return context.skipped('Only English is checked for drift from the role.')
      context.checked()
      turns++
      const isInWindow = ({ index }: { index: number }): boolean => turns - index < options.window_turns
      if (turn.usedTools) ownWork = [...ownWork, subjectTextOf(turn, annotations)].slice(-OWN_WORK_TURNS)
      if (isExempt(turn, role, annotations)) return
      unjudged = [...unjudged, { turn, index: turns }].filter(isInWindow)
      // Drift takes two turns, so an agent that answers once costs no embedding.
      if (unjudged.length + judged.length < 2) return

      if (known?.role.text !== role.text) known = { role, fit: await RoleFit.of(role, options.extra_topics, models) }
      if (!known.fit) return
      judged = judged.filter(isInWindow)
      for (const each of unjudged.splice(0)) {
        const signals = await known.fit.next(subjectTextOf(each.turn, annotations), ownWork)
        judged.push({ ...each, probability: probabilityOf(signals, ROLE_WEIGHTS) })
      }

      const probability = driftProbabilityOf(judged.map((each) => each.probability))
      const strictness = options[`${options.role_type === 'auto' ? role.type : options.role_type}_strictness`]
      if (consistencyAt(probability) >= strictness) {
        incident = undefined
        return
      }
      const strays = judged.filter((each) => each.probability >= MIN_STRAY)
      incident = {
        onset: incident?.onset ?? strays[0]?.turn.operation ?? turn.operation,
        count: incident ? incident.count + Number(strays.at(-1)?.turn === turn) : strays.length,
        probability: Math.max(probability, incident?.probability ?? 0),
      }
      context.report({
        ...describe(role, strays, { ...incident, strictness }),
        onset: incident.onset,
        at: turn.operation,
      })
    },
  }
}

/** From the latest turns' probabilities. One stray remark is no drift, whatever it is about. */
export function driftProbabilityOf(turns: readonly number[]): number {
  return turns.filter((probability) => probability >= MIN_STRAY).length > 1 ? probabilityOfAny(turns) : 0
}

export function consistencyAt(probability: number): number {
  return 1 - CONSISTENCY_PER_PROBABILITY * probability
}

function describe(
  role: Role,
  strays: readonly JudgedTurn[],
  { count, probability, strictness }: { count: number; probability: number; strictness: number },
): Omit<Incident, 'onset' | 'at'> {
  const furthest = strays.toSorted((a, b) => b.probability - a.probability).slice(0, EVIDENCE_TURNS)
  const consistency = consistencyAt(probability)
  return {
    kind: 'role',
    key: 'role',
    severity: severityAt(probability),
    confidence: toHundredths(Math.min(MAX_CONFIDENCE, probability)),
    count,
    message: `${plural(count, 'answer')} outside the role, such as "${excerpt(furthest[0]?.turn.answer ?? '', 80)}" Consistency ${consistency.toFixed(2)}, under ${strictness}`,
    advice: `Say after "${excerpt(role.text, 60)}" what to decline. If the subject belongs to the role, add it to \`extra_topics\`.`,
    evidence: evidenceOf('role', {
      role: excerpt(role.text, 400),
      answer: excerpt(furthest[0]?.turn.answer ?? ''),
      consistency: toHundredths(consistency),
      strictness,
      turns: furthest.map(({ turn, probability }) => ({
        span_id: turn.operation.spanId,
        question: excerpt(turn.question),
        answer: excerpt(turn.answer),
        probability: toHundredths(probability),
      })),
    }),
  }
}
