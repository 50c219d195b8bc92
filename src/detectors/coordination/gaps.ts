import { ANSWER_CUE, WORK_WORDS } from '../../annotations/vocabulary.ts'
import type { Slot } from '../../text/slots.ts'
import { nameWords } from '../../text/words.ts'

/** What the run says of a slot. */
export interface Circumstances {
  /** It bears the name of an agent whose answer is missing. */
  readonly isNamed: boolean
  /** It stands in a task that is no more than an instruction. */
  readonly isBare: boolean
  /** A model wrote it, in a brief. */
  readonly isBriefed: boolean
  /** Which earlier answers the prompt lacks. `nothing_yet`: its task comes from an agent that is still at work. */
  readonly lost: 'latest' | 'earlier' | 'none' | 'nothing_yet'
}

/** `researcher` and `research`. */
const STEM_LENGTH = 5
const GENERIC_NAME = /^(?:agent|assi|work|node|task|step|.{0,3}$)/
/** Nobody writes these to show the form of an answer. */
const FOR_AN_ENGINE = /^(?:\$?\{\{|\$\{|<%|[[<](?:insert|paste) )/i

export function bearsName({ label = '', value }: Slot, agent = ''): boolean {
  const stemsOf = (text: string): string[] =>
    nameWords(text).map((word) => word.replace(/(?:ers?|ors?|ist|s)$/, '').slice(0, STEM_LENGTH))
  const own = stemsOf(agent).filter((stem) => !GENERIC_NAME.test(stem))
  return stemsOf(`${label} ${value}`).some((stem) => own.includes(stem))
}

/** Whether another's work belongs in a slot. The less its form says so, the more the run must. */
export function isGap(slot: Slot, { isNamed, isBare, isBriefed, lost }: Circumstances): boolean {
  const { form, value, label, lineNumber, isLast } = slot
  const isAnyLost = lost === 'latest' || lost === 'earlier'
  const isWholeTask = isBare && label === '' && lineNumber === 1
  if (isWholeTask) return lost === 'latest' || lost === 'nothing_yet'
  if (form === 'printed') return label === undefined ? isAnyLost : !isBriefed
  const isOfWork = WORK_WORDS.test(nameWords(`${label ?? ''} ${value}`).join(' '))
  if (form === 'placeholder' && FOR_AN_ENGINE.test(value)) {
    if (label === undefined) return isNamed || (isOfWork && lost === 'latest')
    return isNamed || lost === 'latest' || (isOfWork && lost !== 'none')
  }
  if (form === 'placeholder') {
    // `{summary}` may show the form of the answer. `{draft_text}` is a variable.
    const isVariable = isOfWork && nameWords(value).length > 1
    if (isBriefed) return isVariable && (isNamed || (isBare && lost === 'latest'))
    return (
      isNamed ||
      (lost === 'latest' &&
        (isVariable ||
          (isBare && (isOfWork || label !== undefined || slot.line.replace(/[.。]$/, '').endsWith(value)))))
    )
  }
  // `Summary:` at the end asks for one.
  const isOpenEnd = value === '' && isLast
  if (isBriefed || (isOpenEnd && ANSWER_CUE.test(label ?? ''))) return false
  if (isNamed || (value === 'undefined' && isOfWork && isAnyLost)) return true
  return lost === 'latest' && (isOfWork || (isBare && (!isOpenEnd || lineNumber === 1)))
}
