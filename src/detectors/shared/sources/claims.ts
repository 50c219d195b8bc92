import type { Caches } from '../../../support/caches.ts'
import { perText } from '../../../support/caches.ts'
import { parseStructure } from '../../../text/leaves.ts'
import { withoutThinking } from '../../../text/markup.ts'
import { PASSAGES_GROWTH, Passage } from '../../../text/passages.ts'
import { splitSentences } from '../../../text/sentences.ts'

/** A sentence or table row of an answer. */
export interface Claim extends Passage {
  /** False for what needs no source: a question, an offer, a courtesy, a lead-in, a remark about the sources. */
  readonly isStatement: boolean
}

const MIN_STATEMENT_TERMS = 2
const QUESTION_OR_LEAD_IN = /[?:？][*_"”)]{0,3}$/
const COURTESY =
  /^[*_]{0,2}(?:I\b|I['’]|let(?:['’]s| me| us)\b|sure\b|of course|certainly[,!]|okay|ok\b|great[,!]|good (?:question|luck|morning|afternoon|evening)|hello|hi\b|thank|please\b|sorry|you(?:['’]re| are) (?:very )?welcome|have a\b|enjoy\b|glad\b|happy to|no problem|hope\b|my pleasure|wishing\b|try (?:asking|searching|rephrasing|contacting)|you (?:may|might) (?:want|wish) to|for (?:more|further) (?:information|details))|\b(?:let (?:me|us) know|feel free|hesitate to|hope (?:this|that) helps|happy to help|anything else|(?:further|other|more) (?:questions|assistance))\b/i
const ABSTENTION =
  /\b(?:unable to|cannot|can['’]t|could not|couldn['’]t|not possible to) (?:answer|determine|find|say|confirm|provide)|\b(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|details?)\b|(?:\bnot|n['’]t) (?:\w+ )?(?:mention|specif|stated?\b|provided? (?:\w+ ){0,2}(?:information|details|instructions)|provided in|(?:contain|include|have) (?:\w+ ){0,2}(?:information|details))|\bnothing (?:in|about)\b/i

export const claimsOf: (answer: string, caches: Caches) => readonly Claim[] = perText((answer, caches) => {
  const sentences = splitSentences(proseOf(withoutThinking(answer))).filter(({ kind }) => kind !== 'code')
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
