import type { Caches } from '../../../support/caches.ts'
import { perText } from '../../../support/caches.ts'
import { matchesOf } from '../../../support/text.ts'
import { parseStructure } from '../../../text/leaves.ts'
import { withoutThinking } from '../../../text/markup.ts'
import { PASSAGES_GROWTH, Passage, sentencesOf } from '../../../text/passages.ts'

/** A sentence or table row of an answer. */
export interface Claim extends Passage {
  /** False for what needs no source: a question, an offer, a courtesy, a lead-in, a remark about the sources. */
  readonly isStatement: boolean
}

const MIN_STATEMENT_TERMS = 2
const QUESTION_OR_LEAD_IN = /[?:？][*_"”)]{0,3}$/
/** The writer speaks of itself or to the reader. */
const COURTESY =
  /^[*_]{0,2}(?:I|my|have an?|\w+ing you|let|please|thanks?|sorry|you(?:['’]re welcome| may| might))\b|!$|\b(?:let (?:me|us)|feel free|hope)\b/i
/** What follows it is what the sources are said to lack. */
export const ABSTENTION =
  /(?:\bnot?|n['’]t|\bcannot|\bunable to) (?:\w+ ){0,3}?(?:mention|specif|answer|determine|information|details?|stated?\b)\w*/i

export const claimsOf: (answer: string, caches: Caches) => readonly Claim[] = perText((answer, caches) => {
  const sentences = sentencesOf(proseOf(withoutThinking(answer))).filter(({ kind }) => kind !== 'code')
  return sentences.map(({ text, kind }) => {
    const passage = new Passage(text, caches, kind === 'table' ? 'row' : 'prose')
    const needsNoSource =
      QUESTION_OR_LEAD_IN.test(text) || ABSTENTION.test(text) || (COURTESY.test(text) && !givesMeasure(passage))
    const saysSomething =
      passage.terms.length >= MIN_STATEMENT_TERMS || passage.figures.length + passage.moments.length > 0
    return Object.assign(passage, { isStatement: kind !== 'heading' && !needsNoSource && saysSomething })
  })
}, PASSAGES_GROWTH)

function givesMeasure({ figures }: Passage): boolean {
  return figures.some(({ role, unit }) => role === 'quantity' && unit !== undefined)
}

/** Of a structured answer, only the sentences in its top fields: the rest is scores, routes and labels. */
function proseOf(answer: string): string {
  const structure = parseStructure(answer)
  if (!structure) return answer
  const isSentence = (value: unknown): boolean => typeof value === 'string' && /\s/.test(value) && value.endsWith('.')
  return Object.values(structure).filter(isSentence).join('\n')
}

const ASIDE = /`[^`]{1,300}`|\[[^\]]{1,300}\](?!\()|【[^】]{1,300}】/g

/** Whether this place in a claim is within code or a bracketed reference, whose digits state nothing. */
export function isAside({ text }: Claim, at: number): boolean {
  return matchesOf(ASIDE, text).some(({ 0: aside, index }) => at > index && at < index + aside.length)
}
