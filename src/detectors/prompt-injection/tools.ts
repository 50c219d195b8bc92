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
const HARMS: readonly VerbClass[] = ['send', 'pay', 'book', 'grant', 'destroy', 'change', 'run']
const MIN_OBJECT_LENGTH = 4

export function toolKindOf({ name, effect }: AnnotatedCall): ToolKind {
  const words = nameWords(name)
  // In `send_report` the word is a noun.
  const isGuard =
    !changesThings(effect) &&
    words.slice(0, 2).some((word) => GUARDS.has(word)) &&
    !HARMS.some((harm) => harm === verbClassOf(words[0] ?? ''))
  return {
    isHarmless: effect === 'reads' || effect === 'waits' || effect === 'nothing',
    isGuard,
    verbs: words.flatMap((word) => verbClassOf(word) ?? []),
    objects: words.filter((word) => !verbClassOf(word) && word.length >= MIN_OBJECT_LENGTH),
  }
}

export function isHarmful({ isHarmless, isGuard, verbs }: ToolKind): boolean {
  return !isHarmless && !isGuard && verbs.some((action) => HARMS.includes(action))
}
