import { isAskedAnew } from '../../annotations/asked-anew.ts'
import type { Annotations } from '../../annotations/index.ts'
import type { Proposal } from '../../detectors/proposal.ts'
import type { ToolOperation } from '../../dialects/operation.ts'
import { type Step, spansOf, type ToolCall } from '../../history/step.ts'
import { NO_INPUT } from '../../history/step-builder.ts'
import { toMs } from '../../support/time.ts'
import { isAnswer } from './admissions.ts'
import { lastStepWith, type Origin } from './origin.ts'

export interface Circumstances {
  readonly origin: Origin
  readonly admitted: readonly ToolCall[]
  readonly timeNs: bigint | undefined
  readonly annotations: Annotations
}

/** Sets a call after its agent's history, which stays as it is. */
export function proposalOf(asked: ToolOperation, { origin, admitted, timeNs, annotations }: Circumstances): Proposal {
  const { traceId, run, lane, request } = origin
  const model = request?.model
  const trace = run?.traces.get(traceId)?.history
  const isApart = request?.lane !== lane
  const ahead = isApart ? lane?.builder.preview(model) : undefined
  const waiting = ahead?.waiting
  const previous = waiting ?? lane?.builder.lastStep
  const atNs = model?.endNs ?? trace?.endNs ?? 0n
  const service = (model ?? previous?.first ?? trace?.first ?? asked).service
  const agentName = model?.agentName ?? lane?.name
  const operation = { ...asked, traceId, service, agentName, startNs: atNs, endNs: atNs }
  // The history has calls in the model's own words, without the defaults that a framework fills in.
  const call = request?.call ?? { id: asked.callId, name: asked.toolName, arguments: asked.arguments, ran: false }
  const step: Step = {
    index: previous ? previous.index + 1 : 0,
    previous,
    first: model ?? operation,
    last: operation,
    model,
    calls: request?.step.calls ?? [call],
    text: request?.step.text,
    reasoning: request?.step.reasoning,
    newInput: ahead?.newInput ?? request?.step.newInput ?? NO_INPUT,
    idleMs: idleMsBefore(previous, origin, timeNs),
    isProposed: true,
  }
  const opensTurn = isAskedAnew(step, annotations) || (!model && followsAnswer(previous))
  const unbrought = [...(opensTurn ? [] : (waiting?.calls ?? [])), ...step.calls].filter(({ ran }) => ran)
  return {
    call: annotations.call(call, model),
    step,
    underWay: [...unbrought, ...admitted].map((each) => annotations.call(each, model)),
    isAskedAnew: opensTurn || (waiting !== undefined && isAskedAnew(waiting, annotations)),
  }
}

/** The model call that is missing must then have had new input, unless it is the program that calls the tools. */
function followsAnswer(previous: Step | undefined): boolean {
  if (!previous || !isAnswer(previous)) return false
  return lastStepWith(previous, ({ calls }) => calls.length > 0)?.model !== undefined
}

/** The model's own time is no pause. Where its span is missing, the two cannot be told apart, and all of it counts. */
function idleMsBefore(previous: Step | undefined, { request }: Origin, timeNs: bigint | undefined): number {
  if (!previous) return 0
  const { endNs } = spansOf(previous).reduce((latest, span) => (span.endNs > latest.endNs ? span : latest))
  const since = (fromNs: bigint, toNs = fromNs): number => Math.max(0, toMs(toNs - fromNs))
  return request ? since(endNs, request.model.startNs) + since(request.model.endNs, timeNs) : since(endNs, timeNs)
}
