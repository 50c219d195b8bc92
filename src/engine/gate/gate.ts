import type { AnnotatedCall } from '../../annotations/call.ts'
import { Annotations } from '../../annotations/index.ts'
import { REFUSAL } from '../../annotations/refusal.ts'
import type { DetectorPlan } from '../../detectors/plan.ts'
import type { ToolOperation } from '../../dialects/operation.ts'
import { type Finding, isAtLeast } from '../../findings/finding.ts'
import type { ToolCall } from '../../history/step.ts'
import type { EngineServices } from '../check-runner.ts'
import type { Engine } from '../engine.ts'
import { Run } from '../run.ts'
import { type Admission, Admissions } from './admissions.ts'
import { lastStepWith, latestStepOf, type Origin, originsOf } from './origin.ts'
import { proposalOf } from './proposal.ts'
import { operationOf, type Question, type ReadSpan } from './question.ts'

/** Whether a call may run. These are the JSON fields of the API. */
export interface Decision {
  readonly allowed: boolean
  /** For the model, in place of the tool's result. It quotes nothing from the run. Null if allowed. */
  readonly reason: string | null
  /** For people: what a detector would find, with secrets masked. Null if allowed, or refused for lack of time. */
  readonly objection: Pick<Finding, 'detector' | 'kind' | 'severity' | 'message' | 'advice'> | null
  /** Whether it rests on the whole run, up to the model call that asked for the tool. */
  readonly complete: boolean
}

export interface Terms {
  mayRefuse(finding: Finding): boolean
  /** The application runs the call if it is allowed, and tells how it went. */
  readonly isRun: boolean
  readonly nowMs: number
}

export interface Passage {
  readonly decision: Decision
  /** Tells how the call went, for the time until a span does. */
  settle?(outcome: { readonly result?: string; readonly error?: string }): void
}

const LATE = 'It could not be checked in time, and may be tried again in a moment.'
/** Of a call with a longer result, it is only known that it ran. */
const MAX_KEPT_RESULT = 1000

/** Asks the detectors about calls that have not run yet. */
export class Gate {
  readonly admissions: Admissions
  private readonly annotations: Annotations

  constructor(
    private readonly engine: Engine,
    private readonly plan: DetectorPlan,
    private readonly services: EngineServices,
    private readonly read: ReadSpan,
  ) {
    this.annotations = new Annotations(services)
    this.admissions = new Admissions(this.annotations)
  }

  /** Whether the text checks have got to the end of what has arrived, as `decide` needs. */
  isReadyFor({ traceIds }: Question): boolean {
    return traceIds.every((traceId) => !this.engine.runOf(traceId)?.hasTextWork)
  }

  /** Whether the model call that asked for the tool is there, or none is to be expected. */
  hasRequestFor(question: Question): boolean {
    return this.originsOf(question, operationOf(question, this.read)).every(isWhole)
  }

  decide(question: Question, terms: Terms): Passage {
    const asked = operationOf(question, this.read)
    const origins = this.originsOf(question, asked)
    const judged = origins.map((origin) => ({ origin, ...this.judge(question, asked, origin, terms) }))
    const complete = judged.length === 1 && judged.every(({ origin, hasFailed }) => isWhole(origin) && !hasFailed)
    // Where it is not known which of several is asking, none may be refused for what another did.
    const finding = judged.every(({ objection }) => objection) ? judged[0]?.objection : undefined
    if (finding) return { decision: this.refusalFor(finding, complete) }

    const isRun = terms.isRun && origins.length === 1
    const admitted: Admission[] = []
    for (const { origin, call } of judged)
      if (isRun || question.callId !== undefined) {
        const made: ToolCall = { id: call.id ?? question.callId, name: call.name, arguments: call.arguments, ran: true }
        admitted.push(this.admissions.add(origin, question, { call: made, isRun, atMs: terms.nowMs }))
      }
    const decision = { allowed: true, reason: null, objection: null, complete }
    if (!isRun || admitted.length === 0) return { decision }
    return {
      decision,
      settle: ({ result, error }) => {
        const kept =
          error?.slice(0, MAX_KEPT_RESULT) ?? (result && result.length <= MAX_KEPT_RESULT ? result : undefined)
        const shown = operationOf(question, this.read, kept).result
        const outcome = error === undefined ? { result: shown } : { error: { message: shown } }
        for (const admission of admitted) admission.call = { ...admission.call, ...outcome }
      },
    }
  }

  /** For when the checks are not done in time. */
  decideBlind(question: Question, whenLate: 'refuse_writes' | 'allow'): Decision {
    const [call] = this.annotations.callsIn(operationOf(question, this.read))
    const allowed = whenLate === 'allow' || (call !== undefined && isHarmless(call))
    return { allowed, reason: allowed ? null : `${REFUSAL} ${LATE}`, objection: null, complete: false }
  }

  private originsOf(question: Question, asked: ToolOperation): Origin[] {
    return originsOf(question, asked, (traceId) => this.engine.runOf(traceId))
  }

  private judge(question: Question, asked: ToolOperation, origin: Origin, { mayRefuse, nowMs }: Terms) {
    const admitted = this.admissions.beside(origin, question, nowMs)
    const wording = origin.request ? undefined : this.admissions.wordingOf(origin, question)
    const worded = { ...asked, arguments: wording ?? asked.arguments }
    const proposal = proposalOf(worded, { origin, admitted, timeNs: question.timeNs, annotations: this.annotations })
    this.services.onWork?.(origin.traceId)
    const run = origin.run ?? new Run(undefined, this.plan, this.services)
    const { findings, hasFailed } = run.judge(proposal, origin.lane)
    // The earliest is the cause: a second refund that is tried again and again is still a second refund.
    const [objection] = findings
      .filter((finding) => isAtLeast(finding.severity, 'warning') && mayRefuse(finding))
      .sort((a, b) => a.onset_time.localeCompare(b.onset_time))
    return { call: proposal.call, objection, hasFailed }
  }

  private refusalFor({ detector, kind, severity, message, advice }: Finding, complete: boolean): Decision {
    const source = this.plan.detectors.find(({ name }) => name === detector)
    const why = source?.refusal ?? source?.kinds[kind]?.description ?? ''
    const objection = { detector, kind, severity, message, advice }
    return { allowed: false, reason: `${REFUSAL} ${why}`.trim(), objection, complete }
  }
}

function isHarmless({ effect }: AnnotatedCall): boolean {
  return effect === 'reads' || effect === 'waits' || effect === 'nothing'
}

/** Where it is the program that calls the tools, or only they have spans, no model call asks for them. */
function isWhole({ request, lane }: Origin): boolean {
  if (request) return true
  const last = lastStepWith(lane && latestStepOf(lane), ({ calls }) => calls.length > 0)
  return last !== undefined && !last.model && last.calls.every((call) => call.arguments !== undefined)
}
