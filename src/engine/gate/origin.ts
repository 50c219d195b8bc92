import { startsHistory } from '../../annotations/inputs.ts'
import { partsOf } from '../../dialects/message-text.ts'
import type { ModelOperation, ToolOperation } from '../../dialects/operation.ts'
import type { Lane } from '../../history/lane.ts'
import { isSameTool } from '../../history/open-step.ts'
import { laneUnder } from '../../history/placement.ts'
import type { Step, ToolCall } from '../../history/step.ts'
import { mapDefined } from '../../support/arrays.ts'
import { leavesOfText } from '../../text/leaves.ts'
import type { Run } from '../run.ts'
import type { Question } from './question.ts'

/** Where a proposed call comes from. */
export interface Origin {
  readonly traceId: string
  readonly run: Run | undefined
  /** Its agent's history, unless it has none yet. */
  readonly lane: Lane | undefined
  /** Unless the model call that asked for it has not ended or arrived. */
  readonly request?: Request
}

export interface Request {
  /** Not the agent's, while a span between the two is open. */
  readonly lane: Lane
  readonly step: Step
  readonly model: ModelOperation
  readonly call: ToolCall
  readonly hasSameArguments: boolean
}

/** It keeps the cost of a question independent of the run's length. */
const MAX_STEPS_BACK = 50

export function* stepsBackFrom(last: Step | undefined): Generator<Step> {
  let step = last
  for (let count = 0; step && count < MAX_STEPS_BACK; count++, step = step.previous) yield step
}

export function lastStepWith(last: Step | undefined, has: (step: Step) => unknown): Step | undefined {
  for (const step of stepsBackFrom(last)) if (has(step)) return step
  return undefined
}

/** Several, where runs or agents that work side by side cannot be told apart. */
export function originsOf(
  question: Question,
  call: ToolOperation,
  runOf: (traceId: string) => Run | undefined,
): Origin[] {
  const traces = question.traceIds.map((traceId) => {
    const run = runOf(traceId)
    const lanes = [...(run?.history.lanesOf(traceId) ?? [])]
    const above = mapDefined(question.above ?? [], (spanId) => run?.history.lane(laneUnder(traceId, spanId)))
    return { traceId, run, lanes, above }
  })
  const requested = traces.flatMap(({ traceId, run, lanes, above }) => {
    const all = mapDefined(lanes, (lane) => requestIn(lane, call, traceId))
    const own = all.filter(({ model }) => question.isOwn?.(model.spanId) ?? true)
    const near = own.filter(({ lane }) => above.includes(lane))
    // Another agent may have asked for the same, while this one's model call is still open.
    const isPlaced = question.agentSpanId !== undefined
    const requests = near.length > 0 ? near : own.filter(() => call.callId !== undefined || !isPlaced)
    return requests.map((request) => ({ traceId, run, request, lane: historyBefore(request, above, lanes) }))
  })
  if (requested.length > 0) return preferring(requested, ({ request }) => request.hasSameArguments)
  return traces.flatMap(({ traceId, run, lanes, above }): Origin[] => {
    const [nearest] = preferring(above.filter(latestStepOf), hasModelStep)
    const found = nearest || question.agentSpanId !== undefined ? [nearest] : atWork(lanes, traceId, run)
    return (found.length > 0 ? found : [undefined]).map((lane) => ({ traceId, run, lane }))
  })
}

function preferring<Item>(items: readonly Item[], isBetter: (item: Item) => unknown): Item[] {
  const better = items.filter(isBetter)
  return better.length > 0 ? better : [...items]
}

export function latestStepOf({ builder }: Lane): Step | undefined {
  return builder.unfinished ?? builder.lastStep
}

function hasModelStep(lane: Lane): boolean {
  return lastStepWith(latestStepOf(lane), ({ model }) => model) !== undefined
}

function atWork(lanes: readonly Lane[], traceId: string, run: Run | undefined): Lane[] {
  const trace = run?.traces.get(traceId)?.history
  const isAtWork = (lane: Lane): unknown => trace?.isOwnerOpen(latestStepOf(lane)?.first.spanId ?? '')
  return preferring(preferring(lanes.filter(latestStepOf), isAtWork), hasModelStep)
}

function requestIn(
  lane: Lane,
  { toolName, callId, arguments: given }: ToolOperation,
  traceId: string,
): Request | undefined {
  const step = lane.builder.unfinished
  if (step?.model?.traceId !== traceId) return undefined
  const waiting = step.calls.filter(({ ran, name }) => !ran && isSameTool(name, toolName))
  const isAlike = (call: ToolCall): boolean => isAmong(call.arguments, given)
  const call =
    waiting.find(({ id }) => id !== undefined && id === callId) ??
    waiting.find((each) => (each.id === undefined || callId === undefined) && isAlike(each))
  return call && { lane, step, model: step.model, call, hasSameArguments: isAlike(call) }
}

/** A framework fills in defaults before it calls the tool. */
function isAmong(asked: string | undefined, given: string | undefined): boolean {
  if (asked === undefined || given === undefined) return false
  const fields = new Map(leavesOfText(given).map(({ path, text }) => [path, text]))
  return leavesOfText(asked).every(({ path, text }) => fields.get(path) === text)
}

/** Some frameworks put each step in a span of its own. Until that ends, the step is apart from those before it. */
function historyBefore({ lane, step, model }: Request, above: readonly Lane[], lanes: readonly Lane[]): Lane {
  if (lastStepWith(step.previous, (earlier) => earlier.model)) return lane
  const isEarlier = (other: Lane): boolean => other !== lane && hasModelStep(other)
  if (model.input && startsHistory(model)) return lane
  return above.find(isEarlier) ?? lanes.find((other) => other !== lane && goesOn(model, latestStepOf(other))) ?? lane
}

/** Whether the model was sent that step's input, and then its calls. */
function goesOn({ input = [] }: ModelOperation, step: Step | undefined): boolean {
  const before = step?.model?.input ?? []
  if (before.length === 0 || before.at(-1)?.hash !== input[before.length - 1]?.hash) return false
  const sentBack = partsOf(input.slice(before.length), 'tool_call')
  return sentBack.some(({ id, name }) => step?.calls.some((call) => call.id === id && call.name === name))
}
