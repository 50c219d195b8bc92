import { setTimeout as sleep } from 'node:timers/promises'
import { choiceOf } from '../../config/guardrail-settings.ts'
import type { DetectorPlan } from '../../detectors/plan.ts'
import type { Engine } from '../../engine/engine.ts'
import type { Gate } from '../../engine/gate/gate.ts'
import type { Finding } from '../../findings/finding.ts'
import { ANSWER_GRACE_MS, SPANS_POLL_MS } from '../call-gate.ts'
import { isMutedBy } from '../mutes.ts'
import { type Answer, type Inquiry, sharedNow } from './protocol.ts'

const CHECKS_POLL_MS = 5

/** A worker's answer to a question about a call, once the text checks have got to the end of what it has. */
export async function decide(
  { question, refuseOn, muteKeys, wasInMemory, deadline }: Inquiry,
  { engine, gate, plan }: { readonly engine: Engine; readonly gate: Gate; readonly plan: DetectorPlan },
): Promise<Answer> {
  const leftMs = (): number => deadline - sharedNow()
  while (!gate.isReadyFor(question) && leftMs() > 0) await sleep(CHECKS_POLL_MS)
  // Past the grace, the caller has had its answer, and the call must not count as let through.
  if (!gate.isReadyFor(question) || leftMs() < -ANSWER_GRACE_MS) return 'late'
  if (wasInMemory && question.traceIds.some((traceId) => !engine.trace(traceId))) return 'left'
  // The model call may still be in the exporter's batch.
  if (question.callId !== undefined && leftMs() >= 2 * SPANS_POLL_MS && !gate.hasRequestFor(question)) return 'early'
  const [isChosen, isMuted] = [choiceOf(refuseOn, plan.detectors, 'detectors'), isMutedBy(muteKeys)]
  const mayRefuse = (finding: Finding): boolean => isChosen(finding) && !isMuted(finding)
  return gate.decide(question, { mayRefuse, isRun: false, nowMs: sharedNow() }).decision
}
