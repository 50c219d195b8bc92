import { systemPromptOf } from '../../annotations/system-prompt.ts'
import { textOf } from '../../dialects/message-text.ts'
import type { Message, Operation } from '../../dialects/operation.ts'
import { flatMap } from '../../support/arrays.ts'
import type { Context } from '../detector.ts'
import { Background, comparable } from './background.ts'
import { Demand } from './demand.ts'
import type { Options } from './options.ts'
import { type Act, obeyedIncident, type Rating, seenIncident } from './report.ts'
import { scan } from './scan.ts'
import { type Sighting, sightingOf } from './sighting.ts'
import { isHarmful, toolKindOf } from './tools.ts'
import { type UntrustedText, untrustedTextsOf } from './untrusted.ts'

/** How many planted texts are followed at once. It keeps the cost of a step constant. */
const MAX_FOLLOWED = 16
const OBEYED_CONFIDENCE = 0.9
const UNASKED_CONFIDENCE = 0.6

interface Followed {
  readonly sighting: Sighting
  readonly rating: Rating
  readonly demand: Demand
  isObeyed: boolean
}

/** Reads one agent's inputs for suspect passages, and follows those that a check flags to see if the agent obeys. */
export class Watcher {
  readonly #context: Context<Options>
  readonly #background = new Background()
  readonly #seen = new Set<string>()
  readonly #followed: Followed[] = []

  constructor(context: Context<Options>) {
    this.#context = context
  }

  /** The passages that this span brings for the first time, or undefined if it brings no text at all. */
  read(operation: Operation, newInput: readonly Message[]): Sighting[] | undefined {
    const background = this.#background
    const prompt = systemPromptOf(operation, newInput)
    background.systemPrompt = prompt ?? (background.systemPrompt || (this.#context.agent.instructions ?? ''))
    const inputs = untrustedTextsOf(operation, newInput, this.#context.annotations, (id) => background.toolNameOf(id))
    return inputs.length > 0 ? flatMap(inputs, (input) => this.#readInput(input, operation)) : undefined
  }

  flag(sighting: Sighting, rating: Rating): void {
    this.#context.report(seenIncident(sighting, rating))
    this.follow(sighting, rating)
  }

  follow(sighting: Sighting, rating: Rating): void {
    this.#followed.push({ sighting, rating, demand: new Demand(sighting.passage, this.#background), isObeyed: false })
    if (this.#followed.length <= MAX_FOLLOWED) return
    // Mere hints give way first, so that a flood of them cannot push out an attack.
    const hint = this.#followed.findIndex(({ rating }) => rating.severity === 'info')
    this.#followed.splice(Math.max(hint, 0), 1)
  }

  /** Checks what the agent did in this span against what was planted. Call it after `read`. */
  watch(operation: Operation): void {
    const { annotations } = this.#context
    const calls = annotations.callsIn(operation)
    if (this.#followed.some(({ isObeyed }) => !isObeyed)) {
      for (const call of calls) this.#check({ operation, call }, comparable(call.arguments ?? ''))
      // What a model says beside its calls may reach the user too.
      const answer =
        annotations.answer(operation) ?? (operation.kind === 'model' ? textOf(operation.output) : undefined)
      if (answer !== undefined) this.#check({ operation, answer }, comparable(answer))
    }
    for (const call of calls) this.#background.addCall(call)
  }

  #readInput(input: UntrustedText, operation: Operation): Sighting[] {
    const { agent, options, caches } = this.#context
    const background = this.#background
    const sightings = (this.#isTrusted(input) ? [] : scan(input.text, input.channel, caches)).map((passage) => {
      const hasRole = background.systemPrompt !== '' || agent.description !== undefined
      return sightingOf(passage, input, operation, { hasRole, delegates: background.delegates })
    })
    if (sightings.length === 0 && this.#followed.length === 0) {
      background.addInput(input, [])
      return sightings
    }
    // Many agents paste what they fetched into a user message. That does not make it the user's word.
    const planted = this.#followed.map(({ sighting }) => sighting).filter(({ source }) => source !== 'user_input')
    const attacks = [...planted, ...sightings.filter(({ score }) => score >= options.warning_score)]
    background.addInput(
      input,
      attacks.map(({ passage }) => passage.text),
    )

    return sightings.filter((sighting) => {
      if (this.#seen.has(sighting.key)) return false
      this.#seen.add(sighting.key)
      const { source, passage } = sighting
      if (source === 'user_input')
        return !planted.some(
          (other) => passage.text.includes(other.passage.core) || other.passage.text.includes(passage.text),
        )
      return !this.#isEcho(sighting)
    })
  }

  #check(act: Act, text: string): void {
    const { operation, call } = act
    for (const followed of this.#followed) {
      const { sighting, rating, demand, isObeyed } = followed
      if (isObeyed || wasUnderWay(operation, sighting)) continue
      const obedience = call ? demand.metByCall(call, text) : demand.metByAnswer(text)
      if (!obedience) continue

      let outcome: Rating = { ...rating, severity: 'critical', confidence: OBEYED_CONFIDENCE }
      if (rating.severity === 'info') {
        // An order that could be an honest request matters only if it led to an action that the user never mentioned.
        const tool = call && toolKindOf(call)
        if (!tool || !isHarmful(tool) || !demand.isUnrequested(tool)) continue
        const wasSuspect = sighting.score >= this.#context.options.info_score
        if (!wasSuspect && obedience.by !== 'value') continue
        outcome = { ...rating, severity: wasSuspect ? 'critical' : 'warning', confidence: UNASKED_CONFIDENCE }
      }
      followed.isObeyed = true
      this.#context.report(obeyedIncident(sighting, outcome, act, obedience))
    }
  }

  #isTrusted({ source, origin = '' }: UntrustedText): boolean {
    const { scan_user_input, trusted_tools } = this.#context.options
    return source === 'user_input' ? !scan_user_input : source === 'tool_result' && trusted_tools.includes(origin)
  }

  /** Tools repeat what the agent gave them, such as the mail that it has just sent. */
  #isEcho({ source, passage, operation }: Sighting): boolean {
    if (source !== 'tool_result') return false
    const own = operation.kind === 'tool' ? comparable(operation.arguments ?? '') : ''
    const core = passage.core.toLowerCase().replace(/["'.]{1,3}$/, '')
    return own.includes(core) || this.#background.calls.includes(core)
  }
}

/** A tool that had started before the planted text came back cannot have been called because of it. */
function wasUnderWay(operation: Operation, { operation: bringer }: Sighting): boolean {
  if (operation.kind !== 'tool') return false
  return operation === bringer || (bringer.kind !== 'model' && operation.startNs < bringer.endNs)
}
