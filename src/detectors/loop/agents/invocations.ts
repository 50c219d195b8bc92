import type { Input } from '../../../annotations/inputs.ts'
import { partsOf } from '../../../dialects/message-text.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { AgentRun, Step } from '../../../history/step.ts'
import { spansOf } from '../../../history/step.ts'
import { flatMap } from '../../../support/arrays.ts'
import { digest } from '../../../support/hash.ts'
import { formatCount } from '../../../support/text.ts'
import { toMs } from '../../../support/time.ts'
import { keyOf } from '../../../text/volatile.ts'
import type { Context } from '../../detector.ts'
import type { LoopOptions } from '../options.ts'
import type { Marker } from '../progress/marker.ts'
import { signatureOf, speechOf } from '../progress/signature.ts'
import { StateProgress } from '../progress/state-progress.ts'
import { overlap } from '../progress/tracked-step.ts'

/** One agent's whole turn in a run. */
export interface Invocation extends Marker {
  readonly agent: string
  readonly steps: readonly Step[]
  /** Its last words. */
  readonly speech: string | undefined
  /** Equal where one agent did and said the same. Undefined is unknown. */
  readonly signature: string | undefined
  /** Nothing before it can be part of a loop with it: there was new input, or a pause. */
  readonly startsAfresh: boolean
  /** Since the invocation before, some call in the run had a result that it had not had before. */
  readonly followsNewWork: boolean
}

/** An input that holds this much of the last agent's words only passes them on. */
export const QUOTED_LENGTH = 80
/** A shorter output ("ok") turns up in any text. */
export const MIN_QUOTED_LENGTH = 12

/** Up to this length, the words that go with a call only remark on it. */
export const REMARK_LENGTH = 300

/** Reads the agent invocations of one run, in the order in which they ended. */
export class InvocationReader {
  private readonly state: StateProgress
  private readonly seen = new Set<string>()
  private previous: Invocation | undefined
  private hasNewWork = false
  private hasWaited = false
  private hasToolSpans = false

  constructor(private readonly context: Context<LoopOptions>) {
    this.state = new StateProgress(context.options.state_changes, context.caches)
  }

  observe(operation: Operation): void {
    this.state.observe(operation)
    this.hasToolSpans ||= operation.kind === 'tool'
    // Where tools have no spans, a call that was not asked for before stands for new work.
    if (operation.kind === 'model' && this.hasToolSpans) return
    for (const { signature, action, waits } of this.context.annotations.callsIn(operation)) {
      const key = operation.kind === 'tool' ? signature : action.key
      if (key === undefined || this.isNew(key)) this.hasNewWork = true
      if (waits) this.hasWaited = true
    }
  }

  /** Undefined for a worker that ran beside the one before, and for an agent that only wraps others. */
  read({ operation, steps }: AgentRun): Invocation | undefined {
    const { previous } = this
    const isParallel = previous?.at.parentSpanId === operation.parentSpanId && overlap(previous.at, operation)
    const speech = this.context.annotations.answer({ operation, steps }) ?? steps.at(-1)?.text
    const hasNewTask = this.hasNewTask({ operation, steps })
    if (isParallel || (steps.length === 0 && speech === undefined)) return undefined

    const paused = previous !== undefined && this.pausesSince(previous, { operation, steps })
    const startsAfresh = [hasNewTask, paused, this.hasWaited, this.state.take()].includes(true)
    const agent = operation.agentName ?? operation.name
    const signature = this.signatureOf(agent, steps, speech)
    const position = previous ? previous.position + 1 : 0
    const isNews = signature === undefined || this.isNew(signature) || startsAfresh
    this.previous = {
      position,
      first: steps[0]?.first ?? operation,
      at: operation,
      spanIds: steps.length > 0 ? steps.map(({ first }) => first.spanId) : [operation.spanId],
      billed: [operation, ...flatMap(steps, spansOf)],
      label: `agent turn ${formatCount(position + 1)}`,
      lastNews: isNews ? position : (previous?.lastNews ?? -1),
      agent,
      steps,
      speech,
      signature,
      startsAfresh,
      followsNewWork: this.hasNewWork,
    }
    this.hasNewWork = false
    this.hasWaited = false
    return this.previous
  }

  /** The waiting may be done inside an agent's span, before, between or after its steps. */
  private pausesSince(previous: Invocation, { operation, steps }: AgentRun): boolean {
    const idleMs = toMs((steps[0]?.first ?? operation).startNs - (previous.steps.at(-1)?.last ?? previous.at).endNs)
    return [idleMs, ...steps.map((step) => step.idleMs)].some((ms) => ms >= this.context.options.pause_seconds * 1000)
  }

  /** What it did, if it made calls, and otherwise what it said. */
  private signatureOf(agent: string, steps: readonly Step[], speech: string | undefined): string | undefined {
    const { annotations, caches } = this.context
    const calls = flatMap(steps, (step) => (step.retrieval ? [] : annotations.calls(step))).filter(({ ran }) => ran)
    if (calls.some(({ name }) => this.context.options.ignore_tools.includes(name))) return undefined
    const last = steps.at(-1)
    const signature = signatureOf(calls, last ? speechOf(last) : speech, caches)
    // A long answer from the same calls may be new work, such as the next draft.
    const answer =
      calls.length > 0 && speech !== undefined && speech.length > REMARK_LENGTH ? keyOf(speech, caches) : ''
    return signature && digest(`${agent}\n${signature}\n${answer}`)
  }

  private hasNewTask({ operation, steps }: AgentRun): boolean {
    const { annotations } = this.context
    const inputs = [
      ...annotations.inputsIn(operation, operation.input ?? []),
      ...flatMap(steps, (step) => annotations.inputs(step)),
    ]
    const isAsked = ({ role, author, basis }: Input): boolean =>
      role === 'user' && author !== 'tool' && (author !== 'harness' || basis === 'markup')
    const texts = inputs.filter(isAsked).map(({ text, ownText }) => ownText || text)
    const prompts = [...(operation.input ?? []), ...flatMap(steps, ({ newInput }) => newInput)].filter(
      ({ role }) => role === 'user',
    )
    const media = partsOf(prompts, 'media').map((part) => part.digest ?? operation.spanId)
    const quote = this.previous?.speech?.slice(0, QUOTED_LENGTH) ?? ''
    const passesOn = (text: string) => text === quote || (quote.length >= MIN_QUOTED_LENGTH && text.includes(quote))
    const fresh = [...texts, ...media].filter((text) => this.isNew(keyOf(text, this.context.caches)))
    return !fresh.every(passesOn)
  }

  private isNew(key: string): boolean {
    if (this.seen.has(key)) return false
    this.seen.add(key)
    return true
  }
}
