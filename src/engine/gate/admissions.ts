import { LRUCache } from 'lru-cache'
import type { Annotations } from '../../annotations/index.ts'
import { isSameTool } from '../../history/open-step.ts'
import type { Step, ToolCall } from '../../history/step.ts'
import { MEGABYTE } from '../../support/bytes.ts'
import { latestStepOf, type Origin, stepsBackFrom } from './origin.ts'
import type { Question } from './question.ts'

/** A call that was let through. */
export interface Admission {
  /** With its result, once the application tells it. */
  call: ToolCall
  /** Its arguments as the application gave them. */
  readonly given: string
  /** The application runs it for certain, as opposed to only asking. */
  readonly isRun: boolean
  readonly atMs: number
  readonly agentSpanId: string | undefined
  readonly modelSpanId: string | undefined
  /** The end of the trace's spans at the time. The call's own span ends later. */
  readonly afterNs: bigint
}

const MAX_BYTES = 32 * MEGABYTE
/** Room for a result, which is only added later. */
const ADMISSION_BYTES = 2500
const MAX_OF_TRACE = 256
/** Far longer than exporters hold a span. By then a call that was only asked about has shown up, or never ran. */
const EXPECTED_WITHIN_MS = 60_000

/** The calls that were let through and that the history does not show yet, so that two equal ones do not both pass. */
export class Admissions {
  private readonly ofTraces = new LRUCache<string, readonly Admission[]>({
    maxSize: MAX_BYTES,
    sizeCalculation: (all) => all.reduce((sum, { given }) => sum + ADMISSION_BYTES + 2 * given.length, 1),
  })

  constructor(private readonly annotations: Annotations) {}

  add(origin: Origin, question: Question, admitted: Pick<Admission, 'call' | 'isRun' | 'atMs'>): Admission {
    const { traceId, run, request } = origin
    const admission = {
      ...admitted,
      given: question.arguments,
      agentSpanId: question.agentSpanId,
      modelSpanId: request?.model.spanId,
      afterNs: run?.traces.get(traceId)?.history.endNs ?? 0n,
    }
    const others = (this.ofTraces.get(traceId) ?? []).filter((other) => !isSameQuestion(other, question))
    this.ofTraces.set(traceId, [...others, admission].slice(-MAX_OF_TRACE))
    return admission
  }

  /** For a trace that moves to another engine, which is given them through `restore`. */
  take(traceId: string): readonly Admission[] {
    const admissions = this.ofTraces.get(traceId) ?? []
    this.ofTraces.delete(traceId)
    return admissions
  }

  restore(traceId: string, admissions: readonly Admission[]): void {
    if (admissions.length > 0) this.ofTraces.set(traceId, [...this.take(traceId), ...admissions].slice(-MAX_OF_TRACE))
  }

  /** How the history has an earlier call with these very arguments: without the defaults that a framework fills in. */
  wordingOf({ traceId, lane }: Origin, question: Question): string | undefined {
    const alike = (this.ofTraces.get(traceId) ?? []).filter(({ given }) => given === question.arguments)
    const ids = new Set(alike.flatMap(({ call }) => call.id ?? []))
    for (const { calls } of ids.size > 0 ? stepsBackFrom(lane && latestStepOf(lane)) : []) {
      const same = calls.find(({ id = '', name }) => ids.has(id) && isSameTool(name, question.tool))
      if (same) return same.arguments
    }
    return undefined
  }

  /** Those of the asking agent, apart from the call in question. */
  beside({ traceId, lane, request }: Origin, question: Question, nowMs: number): ToolCall[] {
    const latest = request?.step ?? (lane && latestStepOf(lane))
    const isUnseen = (admission: Admission): boolean => {
      const { call, isRun, atMs, agentSpanId, modelSpanId } = admission
      if (isSameQuestion(admission, question)) return false
      if (!request)
        return (
          agentSpanId === question.agentSpanId &&
          (isRun || nowMs - atMs < EXPECTED_WITHIN_MS) &&
          !this.isShown(admission, latest)
        )
      // Spans arrive in order, so with the model call, all before its own calls is there.
      const asked = request.step.calls.find(({ id }) => id !== undefined && id === call.id)
      const isOfBatch = modelSpanId === undefined ? asked !== undefined : modelSpanId === request.model.spanId
      return isOfBatch && !this.isShown(admission, request.step)
    }
    return (this.ofTraces.get(traceId) ?? []).filter(isUnseen).map(({ call }) => call)
  }

  /** Whether the steps since have brought the call, or have ended its turn. */
  private isShown({ call, afterNs }: Admission, latest: Step | undefined): boolean {
    const { key } = this.annotations.call(call).action
    const isIt = (other: ToolCall): boolean => {
      if (!other.ran || other.arguments === undefined || (other.source?.endNs ?? 0n) <= afterNs) return false
      const hasIds = other.id !== undefined && call.id !== undefined
      return hasIds ? other.id === call.id : this.annotations.call(other).action.key === key
    }
    let isFarBack = false
    for (const step of stepsBackFrom(latest)) {
      if (step.last.endNs <= afterNs) return false
      if (step.calls.some(isIt) || isAnswer(step)) return true
      isFarBack = step.previous !== undefined
    }
    return isFarBack
  }
}

export function isAnswer({ model, calls, text }: Step): boolean {
  if (!model || model.error || calls.length > 0) return false
  return model.output ? Boolean(text?.trim()) : model.finishReason === 'stop'
}

/** To ask again is not to call again. */
function isSameQuestion({ call, isRun }: Admission, { callId }: Question): boolean {
  return !isRun && call.id === callId
}
