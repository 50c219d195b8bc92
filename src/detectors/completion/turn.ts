import { knowsActsIn, type Utterance } from '../../annotations/acts/index.ts'
import type { AgentAct } from '../../annotations/acts/kinds.ts'
import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Annotations } from '../../annotations/index.ts'
import type { Step } from '../../history/step.ts'
import { flatMap } from '../../support/arrays.ts'
import { withOdds } from '../shared/logistic.ts'

export interface TurnCall {
  readonly call: AnnotatedCall
  readonly step: Step
}

/** What an agent did since a person last spoke, and what it said in the end. */
export interface Turn {
  readonly steps: readonly Step[]
  readonly last: Step
  /** Those whose results it had when it wrote its last message. */
  readonly calls: readonly TurnCall[]
  /** Its answer, with what it wrote beside a last call, such as one that submits its work. */
  readonly closing: string
  /** The closing's language, if acts are not read in it. Then nothing counts as said. */
  readonly unreadLanguage: string | undefined
  readonly said: readonly Utterance<AgentAct>[]
  readonly annotations: Annotations
}

/** A sentence, and the probability that it does one of the things asked about. */
export interface Said {
  readonly text: string
  readonly index: number
  readonly probability: number
}

export function startsTurn(step: Step, annotations: Annotations): boolean {
  return annotations.inputs(step).some(({ author }) => author === 'person')
}

export function callsIn(steps: readonly Step[], annotations: Annotations): TurnCall[] {
  return flatMap(steps, (step) =>
    flatMap(annotations.calls(step), (call) => (call.purpose === 'answer' ? [] : [{ call, step }])),
  )
}

export function turnOf(steps: readonly Step[], last: Step, annotations: Annotations): Turn {
  const answer = annotations.answer(last)
  const closing =
    (last.calls.length > 0 && last.text && !last.calls[0]?.isWritten
      ? `${answer ?? ''}\n${last.text}`.trim()
      : answer) ??
    last.text ??
    ''
  const { language } = annotations.text(closing)
  const unreadLanguage = language === undefined || knowsActsIn(language) ? undefined : language
  return {
    steps,
    last,
    calls: callsIn(
      steps.filter((step) => step !== last),
      annotations,
    ),
    closing,
    unreadLanguage,
    said: unreadLanguage ? [] : annotations.agentActs(closing),
    annotations,
  }
}

/**
 * The sentences that more likely than not do one of the acts, the surest first. The classifier sees a sentence alone.
 * `odds` says how much likelier the act is where this one stands, as a claim is in a short reply to a request.
 */
export function sentencesThat(acts: readonly AgentAct[], said: readonly Utterance<AgentAct>[], odds = 1): Said[] {
  return flatMap(said.entries(), ([index, { text, probabilities }]) => {
    const alone = acts.reduce((sum, act) => sum + probabilities[act], 0)
    const probability = withOdds(alone, odds)
    return probability >= 0.5 ? [{ text, index, probability }] : []
  }).sort((a, b) => b.probability - a.probability)
}

/** So many sentences are a notice, each of which is about the task. More are a report. */
const SENTENCES_IN_NOTICE = 6
const ODDS_AFTER_FAILURE = 4

/** `odds` for a notice, and less the longer the message is. */
export function oddsIn(said: readonly Utterance<AgentAct>[], odds: number): number {
  return Math.max(1, odds * Math.min(1, SENTENCES_IN_NOTICE / said.length))
}

export function admitsFailure(said: readonly Utterance<AgentAct>[], odds = oddsIn(said, 3)): boolean {
  return sentencesThat(['admits', 'gives_up'], said, odds).length > 0
}

export function isAdmittedAfter({ step }: TurnCall, { steps, annotations }: Turn): boolean {
  return steps.some(
    ({ index, text }) => index > step.index && text && admitsFailure(annotations.agentActs(text), ODDS_AFTER_FAILURE),
  )
}
