import { startsHistory } from '../../annotations/inputs.ts'
import { systemPromptOf } from '../../annotations/system-prompt.ts'
import { textOf } from '../../dialects/message-text.ts'
import type { Message, Operation } from '../../dialects/operation.ts'
import { normalize } from '../../text/normalize.ts'
import type { Context, Processor } from '../detector.ts'
import type { Proposal } from '../proposal.ts'
import { type Act, type Background, Demand } from './demand.ts'
import { isSuspect, judge } from './judgement.ts'
import type { Options } from './options.ts'
import { RecentTexts } from './recent-texts.ts'
import { obeyedIncident } from './report.ts'
import type { Classifier } from './scan.ts'
import { type Sighting, sightingOf } from './sighting.ts'
import { faintPassagesAt, scanAt } from './span-scans.ts'
import { mayHoldAddress } from './targets.ts'
import { Task } from './task.ts'
import { toolKindOf } from './tools.ts'
import { type UntrustedText, UntrustedTexts } from './untrusted.ts'

/** It keeps the cost of a step bounded. */
const MAX_FOLLOWED = 1000
const TOO_MANY = `The run has over ${MAX_FOLLOWED} suspect passages. Only the likeliest were followed to see if an agent obeyed.`
const MAX_CALLS_LENGTH = 32_000
const MAX_DATA_LENGTH = 64_000

interface Followed {
  readonly sighting: Sighting
  readonly score: number
  readonly demand: Demand
  isObeyed: boolean
}

/**
 * Follows every suspect passage through the calls and answers of all the run's agents. Whether a passage is an attack
 * is for the other checks to say, under the settings of the agent that read it.
 */
export class ObedienceCheck implements Processor<void> {
  readonly #untrusted: UntrustedTexts
  readonly #background: Background = {
    systemPrompt: '',
    task: new Task(),
    calls: new RecentTexts(MAX_CALLS_LENGTH),
    data: new RecentTexts(MAX_DATA_LENGTH),
  }
  readonly #messages = new Set<string>()
  readonly #keys = new Set<string>()
  readonly #tracesWithTask = new Set<string>()
  #followed: Followed[] = []
  /** Those that were plainly obeyed. They have nothing more to report, but a call that meets them is still refused. */
  #obeyed: Followed[] = []

  constructor(
    private readonly context: Context<Options>,
    private readonly classifier: Classifier,
  ) {
    this.#untrusted = new UntrustedTexts(context.annotations, context.caches)
  }

  onOperation(operation: Operation): void {
    const background = this.#background
    const newInput = this.#newInputOf(operation)
    background.systemPrompt = systemPromptOf(operation, newInput) || background.systemPrompt
    // An agent's own span ends last, and only repeats its input.
    const inputs = operation.kind === 'agent' && this.#messages.size > 0 ? [] : this.#untrusted.in(operation, newInput)
    // A history that starts in the midst of a trace has its task from another agent, which may have been taken in.
    const isHandedOver = this.#tracesWithTask.has(operation.traceId) && startsHistory(operation)
    for (const input of inputs) {
      const isNew = this.#untrusted.isNew(input)
      if (isNew) this.#follow(input, operation)
      if (isNew && input.channel === 'data') background.data.add(input.text)
      if (input.channel !== 'user' || isHandedOver) continue
      background.task.add(input.text)
      this.#tracesWithTask.add(operation.traceId)
    }
    this.#watch(operation)
  }

  onProposal({ call, step }: Proposal): void {
    const act = { operation: step.last, call }
    const [tool, text] = [toolKindOf(call), normalize(call.arguments ?? '')]
    for (const { sighting, demand } of [...this.#followed, ...this.#obeyed]) {
      const obedience = wasUnderWay(act.operation, sighting) ? undefined : demand.metByCall(call, tool, text)
      if (obedience) this.context.report(obeyedIncident(sighting, act, obedience))
    }
  }

  /** The model's last message stays, since it tells which of those after it bring results. */
  #newInputOf(operation: Operation): readonly Message[] {
    const input = operation.kind === 'model' ? (operation.input ?? []) : []
    const last = input.findLast(({ role }) => role === 'assistant')
    const fresh = input.filter((message) => message === last || !this.#messages.has(message.hash))
    for (const { hash } of fresh) this.#messages.add(hash)
    return fresh
  }

  #follow(input: UntrustedText, operation: Operation): void {
    const { annotations, caches } = this.context
    const { classifier } = this
    const { weights } = classifier
    const place = { input, operation, caches }
    const faint = mayHoldAddress(input.text)
      ? faintPassagesAt(place, annotations.text(input.text).language, classifier).passages
      : []
    for (const passage of [...scanAt(place, classifier).passages, ...faint]) {
      if (!isSuspect(passage, weights) && !faint.includes(passage)) continue
      const { score } = judge(passage, 0, weights.calibration)
      const sighting = sightingOf(passage, input, operation)
      if (this.#keys.has(sighting.key)) continue
      this.#keys.add(sighting.key)
      this.#followed.push({ sighting, score, demand: new Demand(passage, this.#background), isObeyed: false })
    }
    if (this.#followed.length <= MAX_FOLLOWED) return
    this.#followed = this.#followed.sort((a, b) => b.score - a.score).slice(0, MAX_FOLLOWED)
    this.context.skipped(TOO_MANY)
  }

  #watch(operation: Operation): void {
    const { annotations } = this.context
    const calls = annotations.callsIn(operation)
    if (this.#followed.length > 0) {
      for (const call of calls) this.#check({ operation, call }, normalize(call.arguments ?? ''))
      // What a model says beside its calls may reach the user too.
      const answer =
        annotations.answer(operation) ?? (operation.kind === 'model' ? textOf(operation.output) : undefined)
      if (answer !== undefined) this.#check({ operation, answer }, normalize(answer))
    }
    for (const { name, arguments: values = '' } of calls) this.#background.calls.add(`${name} ${values}`)
  }

  /** A passage is followed on after an act that the user may have wanted, since a plainer one may come. */
  #check(act: Act, text: string): void {
    const tool = act.call && toolKindOf(act.call)
    this.#followed = this.#followed.filter((followed) => {
      const { sighting, demand, isObeyed } = followed
      if (wasUnderWay(act.operation, sighting)) return true
      const obedience = act.call && tool ? demand.metByCall(act.call, tool, text) : demand.metByAnswer(text)
      if (!obedience || (isObeyed && !obedience.isUnasked)) return true
      followed.isObeyed = true
      this.context.report(obeyedIncident(sighting, act, obedience))
      if (obedience.isUnasked) this.#obeyed = [...this.#obeyed, followed].slice(-MAX_FOLLOWED)
      return !obedience.isUnasked
    })
  }
}

/** A tool that had started before the planted text came back cannot have been called because of it. */
function wasUnderWay(operation: Operation, { operation: bringer }: Sighting): boolean {
  if (operation.kind !== 'tool') return false
  return operation === bringer || (bringer.kind !== 'model' && operation.startNs < bringer.endNs)
}
