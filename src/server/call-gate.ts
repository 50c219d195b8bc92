import { setTimeout as sleep } from 'node:timers/promises'
import type { Choice, GuardrailSettings } from '../config/guardrail-settings.ts'
import { createGate, type Setup } from '../config/setup.ts'
import type { Engine } from '../engine/engine.ts'
import type { Decision, Gate } from '../engine/gate/gate.ts'
import type { Question } from '../engine/gate/question.ts'
import type { Finding } from '../findings/finding.ts'
import { within } from '../support/within.ts'
import type { Mutes } from './mutes.ts'

export interface CallGateParts {
  readonly engine: Engine
  readonly setup: Setup
  readonly mutes: Mutes
  readonly whenLate: GuardrailSettings['when_late']
  /** Resolves when all that was acknowledged of the trace is in memory. */
  catchUp(traceId: string): Promise<void>
}

const CHECKS_POLL_MS = 5
const SPANS_POLL_MS = 100

/** Answers questions about calls, once the spans and checks before them are in, or the time is up. */
export class CallGate {
  private readonly gate: Gate

  constructor(private readonly parts: CallGateParts) {
    this.gate = createGate(parts.engine, parts.setup)
  }

  async ask(question: Question, isChosen: Choice, waitMs: number): Promise<Decision> {
    const { gate } = this
    const { engine, mutes, whenLate, catchUp } = this.parts
    const deadline = performance.now() + waitMs
    const leftMs = (): number => Math.max(0, deadline - performance.now())
    let isMuted: ((finding: Finding) => boolean) | undefined
    const prepare = async (): Promise<void> => {
      for (const traceId of question.traceIds) await catchUp(traceId)
      isMuted = await mutes.current()
    }
    for (let hasCaughtUp = false; ; ) {
      // Once it has caught up, a later look that runs out of time takes nothing away.
      hasCaughtUp = (await within(leftMs(), prepare())) || hasCaughtUp
      const held = question.traceIds.filter((traceId) => engine.trace(traceId))
      while (!gate.isReadyFor(question) && leftMs() > 0) await sleep(CHECKS_POLL_MS)
      const hasLeftMemory = held.some((traceId) => !engine.trace(traceId))
      if (hasLeftMemory && leftMs() > 0) continue
      if (!hasCaughtUp || hasLeftMemory || !gate.isReadyFor(question)) return gate.decideBlind(question, whenLate)
      // The model call may still be in the exporter's batch.
      if (question.callId === undefined || leftMs() < 2 * SPANS_POLL_MS || gate.hasRequestFor(question)) {
        const mayRefuse = (finding: Finding): boolean => isChosen(finding) && !isMuted?.(finding)
        return gate.decide(question, { mayRefuse, isRun: false, nowMs: performance.now() }).decision
      }
      await sleep(SPANS_POLL_MS)
    }
  }
}
