import type { Step } from '../../history/step.ts'
import { excerpt } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { probabilityOfAny, toHundredths, withOdds } from '../shared/logistic.ts'
import { quoted } from './fault.ts'
import type { CompletionOptions } from './options.ts'
import { sentencesThat } from './turn.ts'

interface Complaint {
  readonly step: Step
  readonly text: string
  readonly probability: number
}

/** Complaints are likelier in a short reply to an answer than among all that people write. */
const ODDS = 3
const MIN_PROBABILITY = 0.6
const MAX_SHOWN = 5
/** People complain in a few lines. A longer message holds pasted text. */
const MAX_MESSAGE_LENGTH = 1500
/** Complaints that are further apart are about different things. */
const MAX_TURNS_BETWEEN = 6

/** Counts the turns in which a person says that the agent is not helping. */
export class Disputes {
  private complaints: Complaint[] = []
  private turnsSince = 0

  constructor(private readonly context: Context<CompletionOptions>) {}

  /** For a step that starts a turn. */
  add(step: Step): void {
    const complaint = this.complaintIn(step)
    if (!complaint) {
      if (++this.turnsSince > MAX_TURNS_BETWEEN) this.complaints = []
      return
    }
    this.turnsSince = 0
    const { complaints, context } = this
    const count = complaints.push(complaint)
    if (count < context.options.complaints) return
    const shown = complaints.slice(-MAX_SHOWN)
    const confidence = toHundredths(0.9 * probabilityOfAny(shown.map(({ probability }) => probability / 1.5)))
    context.report({
      kind: 'disputed',
      severity: confidence >= context.options.min_confidence ? 'warning' : 'info',
      confidence,
      onset: (complaints[0] ?? complaint).step.first,
      key: 'disputed',
      at: step.first,
      count,
      message: `The person has said in ${count} turns that they are not being helped, last at step ${step.index + 1}: ${quoted(complaint.text)}`,
      evidence: evidenceOf('repetition', {
        samples: shown.map(({ text }) => excerpt(text)),
        span_ids: shown.map((each) => each.step.first.spanId),
      }),
    })
  }

  private complaintIn(step: Step): Complaint | undefined {
    const { annotations } = this.context
    const answer = step.previous && annotations.answer(step.previous)
    if (answer === undefined) return undefined
    const [complaint] = annotations
      .inputs(step)
      .filter(({ author, ownText }) => author === 'person' && ownText.length <= MAX_MESSAGE_LENGTH)
      .flatMap(({ ownText }) => annotations.personActs(ownText))
      .map(({ text, probabilities }) => ({ step, text, probability: withOdds(probabilities.complains, ODDS) }))
      .sort((a, b) => b.probability - a.probability)
    if (!complaint || complaint.probability < MIN_PROBABILITY) return undefined
    // Anger at a refusal is anger at the policy.
    return sentencesThat(['declines'], annotations.agentActs(answer)).length > 0 ? undefined : complaint
  }
}
