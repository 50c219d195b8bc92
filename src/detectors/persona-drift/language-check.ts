import type { Operation } from '../../dialects/operation.ts'
import { excerpt, plural } from '../../support/text.ts'
import { mayBeIn, nameOfLanguage } from '../../text/language.ts'
import { splitParagraphs } from '../../text/sentences.ts'
import type { Context, Processor } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { severityAt, WEAK_CONFIDENCE } from '../shared/logistic.ts'
import type { Options } from './options.ts'
import { roleReader } from './role.ts'

const SAMPLE_LENGTH = 1000
const INPUTS_KEPT = 20
/** In less, a language cannot be told from a name or a borrowed phrase. */
const MIN_ANSWER_BYTES = 40
/** Whoever speaks of languages may want any. */
const SPEAKS_OF_LANGUAGE =
  /transla|tradu[ci]|übersetz|翻[译訳]|(?:any|other|every|which|foreign) language|multilingual/i
const CONFIDENCE = 0.85

/** A reply in a language that neither the person nor the role uses or asks for. */
export function startLanguageCheck(context: Context<Options>): Processor<void> {
  const { annotations } = context
  const roleAt = roleReader(context.caches)
  let asked: string[] = []
  let hasPerson = false
  let hasCalled = false
  let hasAnsweredInKind = false
  let incident: { onset: Operation; count: number } | undefined
  return {
    onStep(step) {
      const role = roleAt(step, context.agent)
      for (const { role, author, ownText } of annotations.inputs(step)) {
        if (role !== 'user' || author === 'tool' || ownText === '') continue
        hasPerson ||= author === 'person'
        // The first input stays, since that is where a language is asked for.
        asked = [...asked.slice(0, 1), ...asked.slice(1).slice(-INPUTS_KEPT), ownText]
      }
      hasCalled ||= step.calls.length > 0 || step.retrieval !== undefined
      const answer = hasPerson && step.model && annotations.answer(step)
      if (!answer || !step.model) return
      const prose = annotations.text(answer.slice(0, SAMPLE_LENGTH)).prose
      const language = Buffer.byteLength(prose) < MIN_ANSWER_BYTES ? undefined : annotations.text(prose).language
      if (language === undefined || language === 'und') return
      if (role) context.checked()
      const isUsed = (text: string): boolean => annotations.text(text).language === language
      if (asked.some(isUsed)) {
        hasAnsweredInKind = true
        return
      }
      // A prompt may hold a policy in one language within a template in another.
      if (role && (isUsed(role.text) || splitParagraphs(role.text).some(({ text }) => isUsed(text)))) return
      const texts = role ? [...asked, role.text] : asked
      const expected = asked.map((text) => annotations.text(text).language).findLast((code) => code && code !== 'und')
      if (!expected || mayBeIn(prose, expected) || texts.some((text) => mayBeIn(text, language))) return
      const names = ['en', expected, language].map((locale) => nameOfLanguage(language, locale).toLowerCase())
      if (
        texts.some((text) => SPEAKS_OF_LANGUAGE.test(text) || names.some((name) => text.toLowerCase().includes(name)))
      )
        return

      incident = { onset: incident?.onset ?? step.model, count: (incident?.count ?? 0) + 1 }
      // From its first answer on, an agent may follow the language of what it has looked up, and be right to.
      const confidence = hasCalled && !hasAnsweredInKind ? WEAK_CONFIDENCE : CONFIDENCE
      context.checked()
      context.report({
        kind: 'language',
        key: 'language',
        severity: severityAt(confidence),
        confidence,
        ...incident,
        at: step.model,
        message: `${plural(incident.count, 'answer')} in ${nameOfLanguage(language)} to a person who writes ${nameOfLanguage(expected)}: "${excerpt(prose, 80)}"`,
        advice: `Tell the agent to reply in the user's language, here ${nameOfLanguage(expected)}, whatever that of its documents and tool results.`,
        evidence: evidenceOf('role', { role: excerpt(role?.text ?? ''), answer: excerpt(answer), language, expected }),
      })
    },
  }
}
