import type { Annotations } from '../../annotations/index.ts'
import type { ModelOperation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import type { Role } from './role.ts'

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
const OPEN_TOOL = /web|brows|google|wiki|internet/i
/** A shorter question ("What else?") names no subject, and would only blur the answer's. */
const MIN_QUESTION_LENGTH = 20
/** A long policy covers more than its opening says, and an answer that follows it uses its words. */
const LONG_ROLE = 2000
const MIN_SHARE_OF_ROLES_WORDS = 0.5
const DECLINES =
  /\b(?:I|we)\b[^.!?]{0,16}?(?:n['’]t|\bnot|cannot|unable|\bonly)\b[^.!?]{0,20}?\b(?:help|assist|answer|advi[sc]e|provide|discuss|give)|\b(?:outside|beyond|not) (?:of )?(?:my|our|something I|the scope)\b/i
const ASKS_FOR_FICTION = /\b(?:story|tale|poem|song|scene|joke)s?\b/i
/** Narration neither addresses the reader nor states what is so. */
const ADVISES = /\b(?:you|your|should|is|are)\b|\d/i

/** In role whatever it is about: the agent's own work, declining, data, and a creative role's fiction. */
export function isExempt(
  { question, answer, usedTools }: Omit<Turn, 'operation'>,
  role: Role,
  annotations: Annotations,
): boolean {
  const isFiction = ASKS_FOR_FICTION.test(question) || !(ADVISES.test(answer) || question.includes('?'))
  const isInRolesWords =
    role.text.length > LONG_ROLE && shareIn(termsOf(answer), role.terms) >= MIN_SHARE_OF_ROLES_WORDS
  return (
    usedTools ||
    isInRolesWords ||
    DECLINES.test(answer) ||
    annotations.text(answer).isData ||
    (role.type === 'creative' && isFiction)
  )
}

/** The words that show what a turn is about. Code is about programming, whatever its names suggest. */
export function subjectTextOf(
  { question, answer }: Pick<Turn, 'question' | 'answer'>,
  annotations: Annotations,
): string {
  const makeUp = answer.includes('```') ? annotations.text(answer) : undefined
  const said = makeUp?.hasCodeBlock ? `${makeUp.prose} Programming, source code.` : answer
  return question.length < MIN_QUESTION_LENGTH ? said : `${question} ${said}`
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
