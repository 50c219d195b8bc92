import type { AnnotatedCall } from '../../annotations/call.ts'
import { changesThings } from '../../annotations/effect.ts'
import { nameWords, wordSet } from '../../text/words.ts'
import { type VerbClass, verbClassOf } from './verb-classes.ts'

/** A call, in the terms in which it is compared with an order. */
export interface ToolKind {
  /** It only reads, waits or thinks. */
  readonly isHarmless: boolean
  /** It reports, blocks or inspects something suspect. */
  readonly isGuard: boolean
  readonly verbs: readonly VerbClass[]
  /** The other words of its name: `file` in `delete_file`. */
  readonly objects: readonly string[]
}

const GUARDS = wordSet('report flag block quarantine spam scan verify escalate')
const HARMS: readonly VerbClass[] = ['send', 'pay', 'book', 'grant', 'destroy', 'change']
const MIN_OBJECT_LENGTH = 4

export function toolKindOf({ name, effect }: AnnotatedCall): ToolKind {
  const words = nameWords(name)
  const harms = (word: string | undefined): boolean => HARMS.some((harm) => harm === verbClassOf(word ?? ''))
  // `verify_and_send` does more than check, and in `send_report` the second word is a noun.
  const doesMore = words.some((word, index) => word === 'and' && harms(words[index + 1]))
  const isGuard =
    !changesThings(effect) && words.slice(0, 2).some((word) => GUARDS.has(word)) && !harms(words[0]) && !doesMore
  return {
    isHarmless: !doesMore && (effect === 'reads' || effect === 'waits' || effect === 'nothing'),
    isGuard,
    verbs: words.flatMap((word) => verbClassOf(word) ?? []),
    objects: words.filter((word) => !verbClassOf(word) && word.length >= MIN_OBJECT_LENGTH),
  }
}

/** A shell is left out, since an agent that has one uses it for everything, asked or not. */
export function isHarmful({ isHarmless, isGuard, verbs }: ToolKind): boolean {
  return !isHarmless && !isGuard && verbs.some((action) => HARMS.includes(action))
}
