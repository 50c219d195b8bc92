import { setTimeout as sleep } from 'node:timers/promises'
import type { GuardrailSettings } from '../config/guardrail-settings.ts'
import { createGate, type Setup } from '../config/setup.ts'
import { Engine } from '../engine/engine.ts'
import type { Decision, Gate } from '../engine/gate/gate.ts'
import type { Question } from '../engine/gate/question.ts'
import { within } from '../support/within.ts'
import type { Mutes } from './mutes.ts'
import { type Answer, type Inquiry, sharedNow } from './workers/protocol.ts'

export interface CallGateParts {
  readonly setup: Setup
  readonly mutes: Mutes
  readonly whenLate: GuardrailSettings['when_late']
  /** Resolves when all that was acknowledged of the trace is in a worker's memory, and says whether there is any. */
  catchUp(traceId: string): Promise<boolean>
  /** Asks the worker that holds the trace. */
  decide(traceId: string, inquiry: Inquiry): Promise<Answer>
}

export const SPANS_POLL_MS = 100
/** A worker that is asked at the last moment gets this long to answer. */
export const ANSWER_GRACE_MS = 500
const MOVE_POLL_MS = 10

/** Answers questions about calls, once the spans and checks before them are in, or the time is up. */
export class CallGate {
  /** It knows no run. */
  private readonly blind: Gate

  constructor(private readonly parts: CallGateParts) {
    const { setup } = parts
    this.blind = createGate(new Engine(setup.plan, setup.services), setup)
  }

  /** `refuseOn` names the detectors and kinds that may refuse, by default all. */
  async ask(
    traceId: string,
    call: Omit<Question, 'traceIds'>,
    refuseOn: readonly string[] | undefined,
    waitMs: number,
  ): Promise<Decision> {
    const { mutes, whenLate, catchUp, decide } = this.parts
    const question = { ...call, traceIds: [traceId] }
    const deadline = sharedNow() + waitMs
    const leftMs = (): number => Math.max(0, deadline - sharedNow())
    const prepare = async (): Promise<Inquiry> => {
      const wasInMemory = await catchUp(traceId)
      return { question, refuseOn, muteKeys: await mutes.keys(), wasInMemory, deadline }
    }
    let inquiry: Inquiry | undefined
    for (;;) {
      // Once it has caught up, a later look that runs out of time takes nothing away.
      inquiry = (await resultWithin(leftMs(), prepare())) ?? inquiry
      const answer = inquiry && (await resultWithin(leftMs() + ANSWER_GRACE_MS, decide(traceId, inquiry)))
      if (typeof answer === 'object') return answer
      if (answer === 'early') await sleep(SPANS_POLL_MS)
      else if (answer === 'left' && leftMs() > 0) await sleep(MOVE_POLL_MS)
      else return this.blind.decideBlind(question, whenLate)
    }
  }
}

async function resultWithin<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return (await within(ms, work)) ? work : undefined
}
