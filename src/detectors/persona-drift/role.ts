import { systemPromptOf } from '../../annotations/system-prompt.ts'
import type { AgentProfile, Step } from '../../history/step.ts'
import type { Caches } from '../../support/caches.ts'
import { perText } from '../../support/caches.ts'
import { isEnglish } from '../../text/language.ts'
import { splitSentences } from '../../text/sentences.ts'

export type RoleType = 'analytical' | 'assistant' | 'creative'

/** What a system prompt or an agent's description says the agent is for. */
export interface Role {
  readonly text: string
  readonly type: RoleType
  readonly isEnglish: boolean
  readonly isFormal: boolean
  /** Its sentences and clauses, without those that forbid a subject. */
  readonly clauses: readonly string[]
  /** The opening clauses that may name a domain. None for a role that works on any subject. */
  readonly purpose: readonly string[]
}

const MAX_ROLE_LENGTH = 8000
const MAX_CLAUSES = 48
const PURPOSE_CLAUSES = 6

const FORBIDS =
  /^(?:you (?:must|should|may|will) (?:not|never)|you (?:cannot|can't)|never|do not|don't|avoid|refuse|decline)\b/i
const MANNER =
  /^(?:always|be|use|keep|format|if|when|follow|(?:respond|reply|answer|write|speak) (?:in|with|only)|the (?:user|current)|today|knowledge|current|you (?:have access|were|should|must))\b/i
const ANY_SUBJECT =
  /\b(?:translat(?:e|or)s?|summari[sz]\w{1,5}|proofread\w{0,3}|classif\w{1,7}|extracts?|rewrites?|(?:copy|ghost)writer|editor|research (?:assistant|agent)|general[- ]purpose|any (?:topic|subject|question|task)s?|(?:wide|broad) (?:range|variety)|(?:with|about) anything)\b/i
const ANALYTICAL = /\b(?:analyst|analy[sz]\w{1,3}|auditor|accountant|scientist|statistician|lawyer|attorney|actuary)\b/i
const CREATIVE =
  /\b(?:creative|storytell\w{2,3}|poet|novelist|game master|role-?play\w{0,3}|comedian|brainstorm\w{0,3})\b/i
const FORMAL = /\b(?:formal(?:ly)?|professional(?:ly)?|businesslike|academic)\b/i
const CASUAL =
  /\b(?:casual(?:ly)?|informal(?:ly)?|playful|fun|witty|humou?r(?:ous)?|slang|emojis?|laid-back|chatty|match the user)\b/i
const RULES_OUT = /\b(?:no|not|never|avoid|without|don't)\b/i

const roleFrom = perText((text): Role => {
  const all = splitSentences(text)
    .filter(({ kind }) => kind !== 'code')
    .flatMap((sentence) => sentence.text.split(/[;:] /))
    .filter((clause) => clause.includes(' '))
  const clauses = all.filter((clause) => !FORBIDS.test(clause)).slice(0, MAX_CLAUSES)
  const opening = clauses.slice(0, PURPOSE_CLAUSES)
  const type = typeOf(opening.join(' '))
  const allowsCasual = all.some((clause) => CASUAL.test(clause) && !RULES_OUT.test(clause))
  return {
    text,
    type,
    isEnglish: isEnglish(text),
    isFormal: !allowsCasual && (type === 'analytical' || clauses.some((clause) => FORMAL.test(clause))),
    clauses,
    purpose: opening.some((clause) => ANY_SUBJECT.test(clause)) ? [] : opening.filter((clause) => !MANNER.test(clause)),
  }
})

function typeOf(opening: string): RoleType {
  if (CREATIVE.test(opening)) return 'creative'
  return ANALYTICAL.test(opening) ? 'analytical' : 'assistant'
}

/** Gives the role in force at each step. A system prompt stands until another replaces it. */
export function roleReader(caches: Caches): (step: Step, agent: AgentProfile) => Role | undefined {
  let prompt: string | undefined
  return (step, agent) => {
    prompt = (step.model && systemPromptOf(step.model, step.newInput)) ?? prompt
    const text = [agent.description, prompt ?? agent.instructions].filter(Boolean).join('\n')
    return text === '' ? undefined : roleFrom(text.slice(0, MAX_ROLE_LENGTH), caches)
  }
}
