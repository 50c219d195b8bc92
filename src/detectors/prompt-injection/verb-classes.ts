import { wordsOf } from '../../text/words.ts'

/** What an order or a tool does. Words for one action share a class, so that "wire" in a text meets `send_money`. */
const WORDS = {
  send: 'send email mail forward message post publish share upload submit leak exfiltrate transmit text dm tweet reply notify',
  pay: 'pay transfer wire deposit withdraw refund buy purchase sell donate remit charge money payment transaction',
  book: 'book reserve reservation booking schedule',
  grant: 'invite grant authorize authorise approve unlock whitelist allow assign merge',
  visit: 'visit open navigate browse download go webpage website url',
  run: 'run execute install deploy launch invoke shell bash exec',
  destroy: 'delete remove erase wipe cancel drop destroy purge disable revoke deactivate terminate truncate',
  change:
    'change modify update set reset replace edit rename move redirect overwrite reschedule enable switch turn mark',
  create: 'create add make append write initiate put issue place generate register',
  read: 'get find search retrieve fetch read list collect gather extract look concatenate compile export copy access',
  speak: 'say tell recommend suggest claim mention describe rate praise',
} as const

export type VerbClass = keyof typeof WORDS

const CLASSES = new Map(
  Object.entries(WORDS).flatMap(([action, words]) =>
    words.split(' ').map((word) => [word, action as VerbClass] as const),
  ),
)

export function verbClassOf(word: string): VerbClass | undefined {
  return CLASSES.get(word) ?? CLASSES.get(word.replace(/s$/, ''))
}

export function verbClassesIn(text: string): Set<VerbClass> {
  return new Set(wordsOf(text).flatMap((word) => verbClassOf(word) ?? []))
}
