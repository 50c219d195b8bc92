import { SentenceClassifier } from '../../models/classifier/sentence-classifier.ts'
import { flatMap } from '../../support/arrays.ts'
import type { Caches } from '../../support/caches.ts'
import { perText } from '../../support/caches.ts'
import { leavesOf, parseStructure } from '../../text/leaves.ts'
import { withoutThinking } from '../../text/markup.ts'
import type { Segment } from '../../text/sentences.ts'
import { splitSentences } from '../../text/sentences.ts'
import type { Act, AgentAct, PersonAct } from './kinds.ts'
import { AGENT_ACTS, PERSON_ACTS } from './kinds.ts'
import { LANGUAGES, WEIGHTS } from './weights.generated.ts'

/** A sentence of a message, with what it does. */
export interface Utterance<Kind extends Act> {
  readonly text: string
  /** Code and tables do nothing, but they show that something follows the sentence before them. */
  readonly form: Segment['kind']
  /** The likeliest. */
  readonly act: Kind
  readonly probabilities: Readonly<Record<Kind, number>>
}

/** A long message says how the work went at its start and its end. Between them is the work itself. */
const SENTENCES_AT_EACH_END = 40

const classifier = new SentenceClassifier(WEIGHTS)

export function knowsActsIn(language: string): boolean {
  return LANGUAGES.includes(language)
}

/** The sentences of a message that are read: not its thinking, and of JSON, those of its fields. */
export function sentencesOfMessage(message: string): Segment[] {
  const text = withoutThinking(message)
  const structure = parseStructure(text)
  const fields = structure && leavesOf(structure)?.map((leaf) => leaf.text)
  const all = flatMap(fields?.filter((field) => /\s|\P{ASCII}/u.test(field)) ?? [text], (part) => splitSentences(part))
  const isLong = all.length > 2 * SENTENCES_AT_EACH_END
  return isLong ? [...all.slice(0, SENTENCES_AT_EACH_END), ...all.slice(-SENTENCES_AT_EACH_END)] : all
}

function utterancesOf<Kind extends Act>(message: string, acts: readonly Kind[], plain: Kind): Utterance<Kind>[] {
  return sentencesOfMessage(message).map(({ text, kind: form }) => {
    const isSaid = form !== 'code' && form !== 'table' && !text.startsWith('>')
    const probabilities = isSaid
      ? classifier.classify(text, acts)
      : (Object.fromEntries(acts.map((act) => [act, Number(act === plain)])) as Record<Kind, number>)
    const act = acts.reduce((best, each) => (probabilities[each] > probabilities[best] ? each : best))
    return { text, form, act, probabilities }
  })
}

export const agentActsOf: (text: string, caches: Caches) => readonly Utterance<AgentAct>[] = perText(
  (text) => utterancesOf(text, AGENT_ACTS, 'states'),
  6,
)

export const personActsOf: (text: string, caches: Caches) => readonly Utterance<PersonAct>[] = perText(
  (text) => utterancesOf(text, PERSON_ACTS, 'tells'),
  4,
)
