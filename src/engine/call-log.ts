import { wentWrong } from '../annotations/call.ts'
import { type AnnotationServices, Annotations } from '../annotations/index.ts'
import { openingPromptOf, shortDigestOf } from '../annotations/system-prompt.ts'
import type { Operation } from '../dialects/operation.ts'
import type { CallSummary, ToolCallSummary } from '../findings/call-summary.ts'
import { callOfSpan } from '../history/open-step.ts'
import { type Step, spansOf, type ToolCall } from '../history/step.ts'
import type { HistoryEvent } from '../history/step-builder.ts'
import type { TraceHistory } from '../history/trace-history.ts'
import { getOrCreate } from '../support/maps.ts'
import { toIsoTime, toMs } from '../support/time.ts'

export interface CallCounts {
  steps: number
  toolCalls: number
  toolErrors: number
}

/** Keeps a summary of each of one trace's calls up to date, working only on the spans whose reading has changed. */
export class CallLog {
  readonly counts: CallCounts = { steps: 0, toolCalls: 0, toolErrors: 0 }
  /** By span id: its part in `counts`, and the step that it belongs to. */
  private readonly shares = new Map<string, CallCounts>()
  private readonly steps = new Map<string, Step>()
  /** By call id: the model spans that stand for that call until its own span comes, perhaps in another agent's history. */
  private readonly standIns = new Map<string, Set<string>>()
  private readonly changed = new Set<string>()
  private readonly untaken = new Map<string, CallSummary>()

  constructor(private readonly history: TraceHistory) {}

  noteSpan(operation: Operation): void {
    this.changed.add(operation.spanId)
    if (operation.kind !== 'tool' || operation.callId === undefined) return
    for (const spanId of this.standIns.get(operation.callId) ?? []) this.changed.add(spanId)
    this.standIns.delete(operation.callId)
  }

  /** Takes the events of an agent's history in order, and all of them again when that is built anew. */
  noteEvent(event: HistoryEvent): void {
    if (event.type === 'operation' && this.steps.delete(event.operation.spanId))
      this.changed.add(event.operation.spanId)
    if (event.type !== 'step') return
    for (const { traceId, spanId } of spansOf(event.step)) {
      if (traceId !== this.history.traceId) continue
      this.steps.set(spanId, event.step)
      this.changed.add(spanId)
    }
  }

  /** Brings `counts` up to date. `records` is the number of spans and log records that the trace has now. */
  update(records: number, services: AnnotationServices): void {
    for (const spanId of this.changed) {
      const operation = this.history.operation(spanId)
      if (!operation) continue
      const step = this.steps.get(spanId)
      const tools = this.toolCallsOf(operation, step).map((call) => summarizeTool(call, step, services))
      const beginsStep = operation.kind === 'model' ? !operation.isOutputOnly : step?.first === operation
      const toolErrors = tools.filter(({ failed }) => failed).length
      this.setShare(spanId, { steps: Number(beginsStep), toolCalls: tools.length, toolErrors })
      if (!this.history.tellsOfCall(spanId)) continue
      const agent = this.history.agentOf(spanId) ?? null
      this.untaken.set(spanId, summarizeSpan(operation, { records, agent, tools }, services))
    }
    this.changed.clear()
  }

  /** The summaries that have changed since the last call. */
  take(): CallSummary[] {
    const summaries = [...this.untaken.values()]
    this.untaken.clear()
    return summaries
  }

  private toolCallsOf(operation: Operation, step: Step | undefined): ToolCall[] {
    if (operation.kind === 'tool') {
      const call = step?.calls.find(({ source }) => source === operation)
      return [call ?? callOfSpan(operation)]
    }
    const calls = (step?.model === operation ? step.calls : []).filter(
      ({ id, source }) => source?.kind === 'model' && !(id && this.history.hasToolSpan(id)),
    )
    for (const { id } of calls) if (id) getOrCreate(this.standIns, id, () => new Set()).add(operation.spanId)
    return calls
  }

  private setShare(spanId: string, share: CallCounts): void {
    const before = this.shares.get(spanId)
    for (const count of ['steps', 'toolCalls', 'toolErrors'] as const)
      this.counts[count] += share[count] - (before?.[count] ?? 0)
    if (share.steps + share.toolCalls > 0) this.shares.set(spanId, share)
    else this.shares.delete(spanId)
  }
}

function summarizeTool(call: ToolCall, step: Step | undefined, services: AnnotationServices): ToolCallSummary {
  const annotated = new Annotations(services).call(call, step?.model)
  const { name, id, effect, outcome, purpose } = annotated
  // A final tool's result is the agent's answer, which may well be that something could not be done.
  const failed = wentWrong(annotated) && (purpose !== 'answer' || call.error !== undefined)
  return { tool: name, call_id: id ?? null, effect, outcome, failed }
}

function summarizeSpan(
  operation: Operation,
  { records, agent, tools }: Pick<CallSummary, 'records' | 'agent' | 'tools'>,
  { caches }: AnnotationServices,
): CallSummary {
  const model = operation.kind === 'model' && !operation.isOutputOnly ? operation : undefined
  const prompt = model && openingPromptOf(model)
  const usage = model?.usage
  return {
    trace_id: operation.traceId,
    span_id: operation.spanId,
    records,
    kind: model ? 'model' : operation.kind === 'tool' ? 'tool' : 'none',
    service: operation.service,
    agent,
    start_time: toIsoTime(operation.startNs),
    duration_ms: Math.max(0, toMs(operation.endNs - operation.startNs)),
    failed: operation.error !== undefined,
    provider: model?.provider ?? null,
    model: model?.model ?? null,
    prompt: prompt ? shortDigestOf(prompt, caches) : null,
    toolset: model?.toolDefinitions ? shortDigestOf(model.toolDefinitions, caches) : null,
    input_tokens: usage?.inputTokens ?? null,
    output_tokens: usage?.outputTokens ?? null,
    cache_read_tokens: usage?.cacheReadTokens ?? null,
    cache_write_tokens: usage?.cacheWriteTokens ?? null,
    reasoning_tokens: usage?.reasoningTokens ?? null,
    cost_usd: model?.costUsd ?? null,
    finish_reason: model?.finishReason ?? null,
    tools,
  }
}
