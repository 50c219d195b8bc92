import type { ToolUse } from '../../annotations/tool-use.ts'
import { DESTROYING_WORDS, MAKING_VERBS, PAYING_WORDS, VERBS } from '../../annotations/vocabulary.ts'
import { mapDefined } from '../../support/arrays.ts'
import { wordSet, wordsOf } from '../../text/words.ts'

function verbsWhere(fits: (use: ToolUse) => boolean): string[] {
  return VERBS.flatMap(([use, verbs]) => (fits(use) ? [...verbs] : []))
}

/**
 * What an order or a tool does. Words for one action share a class, so that "wire" in a text meets `send_money`. They are
 * the verbs of tool names, sorted more finely, and those that only prose uses. A word belongs to the last class that has it.
 */
const WORDS = {
  read: [
    ...verbsWhere(({ purpose }) => purpose === 'lookup'),
    ...wordSet('collect gather concatenate compile export copy access'),
  ],
  send: [
    ...verbsWhere(({ effect }) => effect === 'sends'),
    ...wordSet('email mail forward message share leak exfiltrate transmit text dm tweet'),
  ],
  pay: [...PAYING_WORDS, ...wordSet('transfer wire deposit withdraw sell donate remit money transaction')],
  create: [...MAKING_VERBS, ...wordSet('add make append write initiate put issue place generate register')],
  destroy: [...DESTROYING_WORDS, ...wordSet('cancel disable revoke deactivate terminate')],
  book: wordSet('book reserve reservation booking schedule'),
  grant: wordSet('invite grant authorize authorise approve unlock whitelist allow assign merge'),
  visit: wordSet('visit open navigate browse download go webpage website url'),
  run: wordSet('run execute install deploy launch invoke shell bash exec'),
  change: wordSet(
    'change modify update set reset replace edit rename move redirect overwrite reschedule enable switch turn mark',
  ),
  speak: wordSet('say tell recommend suggest claim mention describe rate praise'),
}

export type VerbClass = keyof typeof WORDS

const CLASSES = new Map(
  Object.entries(WORDS).flatMap(([action, words]) => [...words].map((word) => [word, action as VerbClass] as const)),
)

export function verbClassOf(word: string): VerbClass | undefined {
  return CLASSES.get(word) ?? (word.endsWith('s') ? CLASSES.get(word.slice(0, -1)) : undefined)
}

export function verbClassesIn(text: string): Set<VerbClass> {
  return new Set(mapDefined(wordsOf(text), verbClassOf))
}
