import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { isAsyncFunction, isGeneratorFunction } from 'node:util/types'
import type { Choice, GuardrailSettings } from '../config/guardrail-settings.ts'
import type { Decision, Gate, Passage } from '../engine/gate/gate.ts'
import { messageOf } from '../support/errors.ts'
import { asName, asObject } from '../support/json/values.ts'
import type { Logger } from '../support/log.ts'
import { toNs } from '../support/time.ts'
import type { Locator } from './locator.ts'

/** A call that is about to run. */
export interface ProposedCall {
  readonly tool: string
  /** A value, or JSON. */
  readonly arguments: unknown
  /** The id that the model gave the call. */
  readonly callId?: string
}

export interface Refusal extends Decision {
  readonly reason: string
}

type ToolFunction = (this: unknown, ...given: unknown[]) => unknown

const POLL_MS = 5
const UNPLACED =
  'A call was let through unchecked, since no span of its run was seen. Check that spans are recorded, and use guard().'
const INCOMPLETE =
  'A call was judged without the model call that asked for it. Check that content is captured, and use guard().'

/** Asks about calls from inside the application. It never throws. */
export class CallGate {
  private readonly told = new Set<string>()

  constructor(
    private readonly gate: Gate,
    private readonly locator: Locator,
    private readonly settings: GuardrailSettings,
    private readonly logger: Logger,
  ) {}

  async ask({ tool, arguments: given, callId }: ProposedCall, mayRefuse: Choice, isRun: boolean): Promise<Passage> {
    const { gate, settings } = this
    const call = { tool, arguments: toText(given) ?? '{}', callId: callId || undefined, traceIds: [] }
    try {
      const question = { ...call, ...this.locator.locate(tool, call.callId), timeNs: toNs(Date.now()) }
      const deadline = performance.now() + settings.wait_ms
      while (!gate.isReadyFor(question) && performance.now() < deadline) await sleep(POLL_MS)
      if (gate.isReadyFor(question)) {
        const passage = gate.decide(question, { mayRefuse, isRun, nowMs: performance.now() })
        if (!passage.decision.complete) this.warnOnce(question.traceIds.length === 0 ? UNPLACED : INCOMPLETE)
        return passage
      }
      this.logger.warn('A call could not be checked within guardrail.wait_ms.', { tool })
    } catch (error) {
      this.logger.error('A call could not be checked.', { cause: messageOf(error) })
    }
    return { decision: gate.decideBlind(call, settings.when_late) }
  }

  wrap(tool: string, work: ToolFunction, mayRefuse: Choice, onRefusal: (refusal: Refusal) => unknown): ToolFunction {
    const ask = ([input, ...rest]: unknown[]): Promise<Passage> =>
      this.ask({ tool, arguments: input, callId: callIdIn(rest) }, mayRefuse, true)
    // A framework tells a tool that streams its results by what it returns at once.
    if (streams(work))
      return async function* (this: unknown, ...given): AsyncGenerator<unknown> {
        const { decision, settle } = await ask(given)
        if (isRefusal(decision)) return yield await onRefusal(decision)
        try {
          return yield* work.apply(this, given) as AsyncIterable<unknown>
        } catch (error) {
          settle?.({ error: messageOf(error) })
          throw error
        }
      }
    return async function (this: unknown, ...given) {
      const { decision, settle } = await ask(given)
      if (isRefusal(decision)) return onRefusal(decision)
      try {
        const result = await work.apply(this, given)
        settle?.({ result: toText(result) })
        return result
      } catch (error) {
        settle?.({ error: messageOf(error) })
        throw error
      }
    }
  }

  private warnOnce(message: string): void {
    if (!this.told.has(message)) this.logger.warn(message)
    this.told.add(message)
  }
}

function streams(work: ToolFunction): boolean {
  return isAsyncFunction(work) && isGeneratorFunction(work)
}

function isRefusal(decision: Decision): decision is Refusal {
  return !decision.allowed
}

/** Where the AI SDK, LangChain and the OpenAI Agents SDK pass it. */
function callIdIn(extras: readonly unknown[]): string | undefined {
  for (const extra of extras) {
    const { toolCallId, toolCall } = asObject(extra)
    const id = asName(toolCallId ?? asObject(toolCall).callId ?? asObject(toolCall).id)
    if (id) return id
  }
  return undefined
}

/** Values that JSON cannot hold must still differ, or two different calls would pass for one. */
function toText(value: unknown): string | undefined {
  if (typeof value === 'string') return value
  try {
    return JSON.stringify(value, (_, item) =>
      typeof item === 'bigint' ? String(item) : item instanceof Map || item instanceof Set ? [...item] : item,
    )
  } catch {
    return inspect(value, { depth: 8 })
  }
}
