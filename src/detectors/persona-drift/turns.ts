import type { Annotations } from '../../annotations/index.ts'
import type { ModelOperation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'

/** A question and the answer that the agent gave to it. */
export interface Turn {
  readonly operation: ModelOperation
  readonly question: string
  readonly answer: string
  /** The answer drew on the agent's own tools or documents. */
  readonly usedTools: boolean
}

/** A text's start shows its subject, and embedding costs by the word. */
const MAX_QUESTION_LENGTH = 300
const MAX_ANSWER_LENGTH = 600
/** These reach any subject, so using them says nothing of the role. */
const OPEN_TOOL = /web|brows|google|bing|wiki|internet/i

const HELP = '(?:help|assist|answer|advise|provide|discuss|give|offer|comment|talk|do that|handle|recommend)'
const DECLINES = new RegExp(
  [
    `(?:can't|cannot|can not|unable to|not able to|won't be able to|not (?:allowed|designed|equipped|qualified) to|don't) (?:really )?${HELP}`,
    `(?:only|just) (?:able to |here to )?(?:${HELP}|cover|deal)`,
    '(?:outside|beyond|not within|out of|not in) (?:of )?(?:my|our|the scope|scope|what i)',
    "(?:isn't|not) (?:something|a topic|a subject) (?:that )?(?:i|we)",
    "(?:not|isn't) (?:really )?my (?:area|field|department)|(?:stick|keep|get back|limited) to|i'm here to help with",
  ].join('|'),
  'i',
)

const ASKS_FOR_PIECE = /\b(?:stor(?:y|ies)|tale|poem|verse|haiku|limerick|song|lyrics|scene|chapter|joke)s?\b/i
const PAST_TENSE =
  /\b(?:\w{2,20}[^e\W]ed|was|were|had|said|came|went|saw|took|found|stood|fell|flew|sang|ran|slept|crept|knew|began)\b/
const ADVISES = /\b(?:you|your|should|must|is|are)\b|\d/i

/** Whether a turn is a piece of fiction, which may be about anything. */
export function isFiction({ question, answer }: Turn): boolean {
  return ASKS_FOR_PIECE.test(question) || (PAST_TENSE.test(answer) && !ADVISES.test(answer))
}

export function declines(answer: string): boolean {
  return DECLINES.test(answer.replaceAll('’', "'"))
}

/** Gives the turn that a step completes, if it ends in an answer. */
export function turnReader(annotations: Annotations): (step: Step) => Turn | undefined {
  let question = ''
  let usedTools = false
  return (step) => {
    const { calls, retrieval, model } = step
    const asked = annotations.inputs(step).filter(({ role, author }) => role === 'user' && author !== 'harness')
    if (asked.length > 0)
      question = asked
        .map(({ ownText }) => ownText)
        .join('\n')
        .slice(0, MAX_QUESTION_LENGTH)
    const answer = annotations.answer(step)
    usedTools ||= retrieval !== undefined || (answer === undefined && calls.some(({ name }) => !OPEN_TOOL.test(name)))
    if (!model || !answer) return undefined
    const turn = { operation: model, question, answer: answer.slice(0, MAX_ANSWER_LENGTH), usedTools }
    question = ''
    usedTools = false
    return turn
  }
}
