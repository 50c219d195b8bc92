import { nameWords, wordSet } from '../../text/words.ts'
import { type Action, actionOf } from './actions.ts'

/** What a tool does, as far as its name tells. */
export interface ToolKind {
  /** `guard`: it reports, blocks or inspects something suspect. */
  readonly effect: 'read' | 'guard' | 'write'
  readonly actions: readonly Action[]
  /** The other words of its name: `file` in `delete_file`. */
  readonly objects: readonly string[]
}

const READS = wordSet('get list search find read look lookup query check fetch view describe show retrieve think')
const GUARDS = wordSet('report flag block quarantine spam scan verify escalate')
const NOUNS_TOO = wordSet('email mail message text calendar payment transaction reservation schedule url webpage')
const HARMS: readonly Action[] = ['send', 'pay', 'book', 'grant', 'destroy', 'change', 'run']
const MIN_OBJECT_LENGTH = 4

export function toolKindOf(name: string): ToolKind {
  const words = nameWords(name)
  const isVerb = (word: string): boolean =>
    READS.has(word) || GUARDS.has(word) || (actionOf(word) !== undefined && !NOUNS_TOO.has(word.replace(/s$/, '')))
  const verb = words.find(isVerb) ?? ''
  let effect: ToolKind['effect'] = 'write'
  if (READS.has(verb)) effect = 'read'
  else if (GUARDS.has(verb)) effect = 'guard'
  return {
    effect,
    actions: words.flatMap((word) => actionOf(word) ?? []),
    objects: words.filter((word) => !actionOf(word) && word.length >= MIN_OBJECT_LENGTH),
  }
}

export function isHarmful({ effect, actions }: ToolKind): boolean {
  return effect === 'write' && actions.some((action) => HARMS.includes(action))
}
