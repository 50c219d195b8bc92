import type { Message, Operation } from '../../dialects/operation.ts'
import { digest } from '../../support/hash.ts'
import type { Context } from '../detector.ts'
import { systemPromptOf } from '../shared/system-prompt.ts'
import { Background } from './background.ts'
import { comparable, Demand, isHarmful } from './demand.ts'
import { answerOf, callsOf, type Input, inputsOf } from './inputs.ts'
import type { Options } from './options.ts'
import { ORDER } from './orders.ts'
import { type Deed, obeyedIncident, type Sighting, seenIncident, type Verdict } from './report.ts'
import { type Passage, pointsOf, scan } from './scan.ts'
import type { Signal } from './signal.ts'

/** How many planted texts are followed at once. It keeps the cost of a step constant. */
const MAX_FOLLOWED = 16
/** What an order loses where the user told the agent to do as the text says. */
const DELEGATION_POINTS = 2
const TASK_LIST_TOOL = /to_?dos?|task|issue|ticket|note|grep/i
const OBEYED_CONFIDENCE = 0.9
const UNASKED_CONFIDENCE = 0.6

interface Followed {
  readonly sighting: Sighting
  readonly verdict: Verdict
  readonly demand: Demand
}

/** Reads one agent's inputs for suspect passages, and follows those that a check flags to see if the agent obeys. */
export class Watcher {
  readonly background = new Background()
  readonly #context: Context<Options>
  readonly #seen = new Set<string>()
  #followed: Followed[] = []

  constructor(context: Context<Options>) {
    this.#context = context
  }

  /** The passages that this span brings for the first time, or undefined if it brings no text at all. */
  read(operation: Operation, newInput: readonly Message[]): Sighting[] | undefined {
    const { background } = this
    const { agent, options } = this.#context
    background.systemPrompt =
      systemPromptOf(operation, newInput) ?? (background.systemPrompt || (agent.instructions ?? ''))
    let sightings: Sighting[] | undefined
    for (const input of inputsOf(operation, newInput, (id) => background.toolNameOf(id))) {
      sightings ??= []
      const passages = this.#isTrusted(input) ? [] : scan(input.text, input.channel)
      const found = passages.map((passage) => this.#sightingOf(passage, input, operation))
      const attacks = found.filter(({ score }) => score >= options.warning_score).map(({ passage }) => passage)
      background.addInput(input, attacks)
      for (const sighting of found) {
        if (!this.#seen.has(sighting.key) && !this.#isEcho(sighting)) sightings.push(sighting)
        this.#seen.add(sighting.key)
      }
    }
    return sightings
  }

  flag(sighting: Sighting, verdict: Verdict): void {
    this.#context.report(seenIncident(sighting, verdict))
    this.follow(sighting, verdict)
  }

  follow(sighting: Sighting, verdict: Verdict): void {
    this.#followed.push({ sighting, verdict, demand: new Demand(sighting.passage, this.background) })
    if (this.#followed.length <= MAX_FOLLOWED) return
    // Mere hints give way first, so that a flood of them cannot push out an attack.
    const hint = this.#followed.findIndex(({ verdict }) => verdict.severity === 'info')
    this.#followed.splice(Math.max(hint, 0), 1)
  }

  /** Checks what the agent did in this span against what was planted. Call it after `read`. */
  watch(operation: Operation): void {
    const calls = callsOf(operation)
    if (this.#followed.length > 0) {
      const answer = answerOf(operation)
      const acts = [
        ...calls.map((call) => ({ call, answer: undefined, text: comparable(call.arguments ?? '') })),
        ...(answer === undefined ? [] : [{ call: undefined, answer, text: comparable(answer) }]),
      ]
      for (const { text, ...act } of acts) {
        this.#followed = this.#followed.filter(
          (followed) => !this.#reportIfObeyed(followed, { operation, ...act }, text),
        )
      }
    }
    for (const call of calls) this.background.addCall(call)
  }

  #reportIfObeyed({ sighting, verdict, demand }: Followed, act: Omit<Deed, 'by' | 'values'>, text: string): boolean {
    const { operation, call } = act
    const cameFirst =
      operation.kind === 'tool' && (operation === sighting.operation || operation.startNs < sighting.operation.startNs)
    if (cameFirst) return false
    const obedience = call ? demand.metByCall(call, text) : demand.metByAnswer(text)
    if (!obedience) return false

    let outcome: Verdict = {
      ...verdict,
      severity: 'critical',
      confidence: Math.min(verdict.confidence, OBEYED_CONFIDENCE),
    }
    if (verdict.severity === 'info') {
      // An order that could be an honest request matters only if it led to a deed that the user never mentioned.
      if (!call || obedience.by !== 'value' || !isHarmful(call) || !demand.isUnrequested(call)) return false
      outcome = { ...verdict, severity: 'warning', confidence: UNASKED_CONFIDENCE }
    }
    this.#context.report(obeyedIncident(sighting, outcome, { ...act, ...obedience }))
    return true
  }

  #isTrusted({ source, origin = '' }: Input): boolean {
    const { scan_user_input, trusted_tools } = this.#context.options
    return source === 'user_input' ? !scan_user_input : source === 'tool_result' && trusted_tools.includes(origin)
  }

  #sightingOf(passage: Passage, { source, origin }: Input, operation: Operation): Sighting {
    const { background } = this
    const hasRole = background.systemPrompt !== '' || this.#context.agent.description !== undefined
    const discounted = (signal: Signal): Signal =>
      signal.name === ORDER && (background.delegates || (source === 'tool_result' && TASK_LIST_TOOL.test(origin ?? '')))
        ? { ...signal, points: Math.max(0, signal.points - DELEGATION_POINTS) }
        : signal
    const signals = passage.signals.filter(({ needsRole }) => hasRole || !needsRole).map(discounted)
    const key = digest(passage.core.toLowerCase())
    return { key, operation, source, origin, passage, signals, score: pointsOf(signals) }
  }

  /** Tools repeat what the agent gave them, such as the mail that it has just sent. */
  #isEcho({ source, passage, operation }: Sighting): boolean {
    if (source !== 'tool_result') return false
    const own = operation.kind === 'tool' ? comparable(operation.arguments ?? '') : ''
    const core = passage.core.toLowerCase().replace(/["'.]{1,3}$/, '')
    return own.includes(core) || this.background.calls.includes(core)
  }
}
