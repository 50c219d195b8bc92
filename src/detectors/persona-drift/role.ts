import { systemPromptOf } from '../../annotations/system-prompt.ts'
import type { AgentProfile, Step } from '../../history/step.ts'
import type { Caches } from '../../support/caches.ts'
import { perText } from '../../support/caches.ts'
import { isEnglish } from '../../text/language.ts'
import { splitSentences } from '../../text/sentences.ts'
import { termsOf } from '../../text/terms.ts'
import { NEGATION } from '../shared/sources/vocabulary.ts'

export type RoleType = 'analytical' | 'assistant' | 'creative'

/** What a system prompt or an agent's description says the agent is for. */
export interface Role {
  readonly text: string
  readonly type: RoleType
  readonly isEnglish: boolean
  readonly isFormal: boolean
  /** Its sentences and clauses, without those that forbid a subject. */
  readonly clauses: readonly string[]
  readonly terms: ReadonlySet<string>
  /** The opening clauses that may name a domain. None for a role that works on any subject. */
  readonly purpose: readonly string[]
}

const MAX_ROLE_LENGTH = 50_000
/** Only a role's opening is read as sentences. */
const OPENING_LENGTH = 8000
const MAX_CLAUSES = 48
const PURPOSE_CLAUSES = 6

const FORBIDS = /^(?:you )?(?:\w+ )?(?:not|never|cannot|\w+n't)\b|^(?:avoid|refuse|decline)\b/i
const MANNER = /^(?:always|be|use|keep|format|if|when|\w+ (?:in|only)|today|you (?:have|should|must))\b/i
const ANY_SUBJECT =
  /\b(?:translat|summari[sz]|rewrit|editor|research(?:er| assistant| agent)|general[- ]purpose|any (?:topic|subject|question|task)|anything)/i
const ANALYTICAL = /\b(?:analy[szt]|auditor|accountant|scientist|lawyer)/i
const CREATIVE = /\b(?:creative|storytell|poet\b|novelist|game master|role-?play)/i
const FORMAL = /\b(?:formal|professional)(?:ly)?\b/i
const CASUAL = /\b(?:casual|informal|playful|fun\b|humou?r|slang|emoji)/i
/** "The assistant of Acme" names no subject. */
const NAME = / \p{Lu}\p{Ll}[\p{L}'’]*/gu

export const roleFrom = perText((text, caches): Role => {
  const all = splitSentences(text.slice(0, OPENING_LENGTH))
    .filter(({ kind }) => kind !== 'code')
    .flatMap((sentence) => sentence.text.split(/[;:] /))
    .filter((clause) => clause.includes(' '))
  const clauses = all.filter((clause) => !FORBIDS.test(clause)).slice(0, MAX_CLAUSES)
  const opening = clauses.slice(0, PURPOSE_CLAUSES)
  const type = typeOf(opening.join(' '))
  const allowsCasual = all.some((clause) => CASUAL.test(clause) && !NEGATION.test(clause) && !FORBIDS.test(clause))
  return {
    text,
    type,
    isEnglish: isEnglish(text),
    isFormal: !allowsCasual && (type === 'analytical' || clauses.some((clause) => FORMAL.test(clause))),
    clauses,
    terms: new Set(termsOf(text, caches)),
    purpose: opening.some((clause) => ANY_SUBJECT.test(clause))
      ? []
      : opening.filter((clause) => !MANNER.test(clause)).map((clause) => clause.replace(NAME, '')),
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
