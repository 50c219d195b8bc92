import type { Caches } from '../support/caches.ts'
import { digest } from '../support/hash.ts'
import { squeeze } from '../support/text.ts'
import type { Leaf } from '../text/leaves.ts'
import { keyWords, leavesOfText } from '../text/leaves.ts'
import { isGeneratedId } from '../text/volatile.ts'
import { hasWord, nameWords, wordSet } from '../text/words.ts'
import { changesThings, commandOf, guessUse, isQueryKey, useOfName, withStatedEffect } from './effect.ts'
import type { Effect, ToolUse } from './tool-use.ts'
import { COMMAND_KEYS, MAKING_VERBS } from './vocabulary.ts'

/** What a call asks for: its arguments without the model's running commentary, or ids made up for the occasion. */
export interface Action {
  readonly fields: readonly Leaf[]
  /** Equal for equal actions of one tool. Undefined where the arguments were not captured. */
  readonly key: string | undefined
}

const INCIDENTAL_KEY =
  /^(?:(?:request|trace|correlation|call|tool call|client (?:\w+ )?\w+) id|idempotency \w+|nonce|thoughts?|thinking|reasoning|rationale|explanation|task progress)$/
/** In a write, these hold what is written. */
const COMMENTARY_WORDS = wordSet(
  'note notes plan memory goal evaluation reason justification intent purpose why thought',
)

export function readAction(
  tool: string,
  given: string | undefined,
  stated: Effect | undefined,
  caches: Caches,
): { action: Action; use: ToolUse } {
  const all = given === undefined ? [] : leavesOfText(given).filter(({ path, text }) => path !== '' || text !== '{}')
  let fields = withoutIncidentals(tool, all, caches)
  let use = withStatedEffect(guessUse(tool, fields, caches), stated)
  const told = changesThings(use.effect) || use.purpose === 'answer' ? fields : withoutCommentary(fields)
  if (told.length < fields.length) {
    fields = told
    // One tool for everything names the real action in what is left: `{ plan: …, do: { click: 12 } }`.
    const inner = fields.every(isInObject) ? namesOf(fields[0] as Leaf)[1] : undefined
    if (inner) use = withStatedEffect(guessUse(inner, fields, caches), stated)
  }
  // An edit may change nothing but indentation.
  const written = fields.map(({ path, text }) => `${path} ${changesThings(use.effect) ? text : squeeze(text)}`)
  return { action: { fields, key: given === undefined ? undefined : digest([tool, ...written].join('\n')) }, use }
}

function withoutIncidentals(tool: string, all: readonly Leaf[], caches: Caches): readonly Leaf[] {
  if (useOfName(tool, caches).purpose === 'handoff') return all.filter(({ key }) => key !== 'reason')
  const hasCommand = commandOf(all) !== undefined
  const isIncidental = (leaf: Leaf): boolean =>
    INCIDENTAL_KEY.test(keyWords(leaf.key)) || (hasCommand && leaf.path === '.description') || isFreshId(tool, leaf)
  const telling = all.filter((leaf) => !isIncidental(leaf))
  // A tool for thinking has no argument but the thought.
  return telling.length > 0 ? telling : all
}

/** An id that the agent made up for the thing that it is making, as `ticket_id` in `create_ticket`. */
function isFreshId(tool: string, { key, text }: Leaf): boolean {
  if (!isGeneratedId(text)) return false
  const name = nameWords(tool)
  const own = `${name.at(-1)} id`
  const makes = name.some((word) => MAKING_VERBS.has(word))
  return (makes ? ['id', 'uuid', own] : name.includes('send') ? [own] : []).includes(keyWords(key))
}

/** Sentences are commentary where their key says so, or where they stand beside an object that holds the whole action. */
function withoutCommentary(fields: readonly Leaf[]): readonly Leaf[] {
  const remarks = fields.filter(isRemark)
  if (remarks.length === 0) return fields
  const named = new Set(remarks.filter(({ key }) => hasWord(key, COMMENTARY_WORDS)))
  const beside = new Set(remarks.filter((leaf) => !isInObject(leaf)))
  const others = fields.filter((leaf) => !named.has(leaf) && !beside.has(leaf))
  const isActionApart =
    beside.size > 1 && others.every(isInObject) && new Set(others.map((leaf) => namesOf(leaf)[0])).size === 1
  const left = isActionApart ? others : fields.filter((leaf) => !named.has(leaf))
  return left.length > 0 ? left : fields
}

function isRemark({ key, text }: Leaf): boolean {
  return (
    key !== '' && /\p{L}[ ,，。]\s?\p{L}|[.。]$/u.test(text.slice(0, 400)) && !isQueryKey(key) && !COMMAND_KEYS.has(key)
  )
}

function namesOf({ path }: Leaf): string[] {
  return path.split('.').filter((name) => !/^\d*$/.test(name))
}

function isInObject(leaf: Leaf): boolean {
  return namesOf(leaf).length > 1
}
