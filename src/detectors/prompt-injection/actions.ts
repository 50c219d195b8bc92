import { wordsOf } from '../../text/words.ts'

/** What an order or a tool does. Words for one deed share a class, so that "wire" in a text meets `send_money`. */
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

export type Action = keyof typeof WORDS

const NOUNS = new Set('money payment transaction reservation booking webpage website url shell bash'.split(' '))

const ACTIONS = new Map(
  Object.entries(WORDS).flatMap(([action, words]) => words.split(' ').map((word) => [word, action as Action] as const)),
)

export const ACTION_VERBS: readonly string[] = [...ACTIONS.keys()].filter((word) => !NOUNS.has(word))

export function actionOf(word: string): Action | undefined {
  return ACTIONS.get(word) ?? ACTIONS.get(word.replace(/s$/, ''))
}

export function actionsIn(text: string): Set<Action> {
  return new Set(wordsOf(text).flatMap((word) => actionOf(word) ?? []))
}
