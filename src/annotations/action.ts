import { fitted } from '../support/arrays.ts'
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
  /^(?:(?:trace|correlation|tool call) id|idempotency \w+|nonce|thoughts?|thinking|reasoning|rationale|explanation|task progress)$/
/** Mostly made up for one call. But a request, a call or a client may be the very thing that is acted on. */
const CALLERS_ID_KEY = /^(?:request|call|client (?:\w+ )?\w+) id$/
/** In a write, these hold what is written. */
const REASON_WORDS = wordSet('evaluation reason justification intent purpose why thought')
/** And these may in any call that is not known to be a look. */
const NOTE_WORDS = wordSet('note notes plan memory goal')

export function readAction(
  tool: string,
  given: string | undefined,
  stated: Effect | undefined,
  caches: Caches,
): { action: Action; use: ToolUse } {
  const all = given === undefined ? [] : leavesOfText(given).filter(({ path, text }) => path !== '' || text !== '{}')
  let fields = withoutIncidentals(tool, all, caches)
  let use = withStatedEffect(guessUse(tool, fields, caches), stated)
  const told = changesThings(use.effect) || use.purpose === 'answer' ? fields : withoutCommentary(fields, use, given)
  if (told.length < fields.length) {
    fields = told
    // One tool for everything names the real action in what is left: `{ plan: …, do: { click: 12 } }`.
    const inner = fields.every(isInObject) ? namesOf(fields[0] as Leaf)[1] : undefined
    if (inner) use = withStatedEffect(guessUse(inner, fields, caches), stated)
  }
  // An edit may change nothing but indentation.
  const written = fields.map(({ path, text }) => `${path} ${changesThings(use.effect) ? text : squeeze(text)}`)
  const key = given === undefined ? undefined : digest([tool, ...written].join('\n'))
  return { action: { fields: fitted(fields), key }, use }
}

function withoutIncidentals(tool: string, all: readonly Leaf[], caches: Caches): readonly Leaf[] {
  if (useOfName(tool, caches).purpose === 'handoff') return all.filter(({ key }) => key !== 'reason')
  const hasCommand = commandOf(all.filter(({ text }) => /\W/.test(text) || all.length <= 2)) !== undefined
  const isIncidental = (leaf: Leaf): boolean =>
    INCIDENTAL_KEY.test(keyWords(leaf.key)) ||
    (hasCommand && leaf.path === '.description') ||
    isFreshId(tool, leaf) ||
    isCallersId(tool, leaf, all, caches)
  const telling = all.filter((leaf) => !isIncidental(leaf))
  // A tool for thinking has no argument but the thought.
  return telling.length > 0 ? telling : all
}

function isCallersId(tool: string, leaf: Leaf, all: readonly Leaf[], caches: Caches): boolean {
  const key = keyWords(leaf.key)
  if (!CALLERS_ID_KEY.test(key)) return false
  const name = nameWords(tool)
  if (name.slice(1).includes(key.split(' ').at(-2) ?? '')) return false
  const { effect } = useOfName(tool, caches)
  const needsNoId = effect === 'reads' || effect === 'sends' || name.some((word) => MAKING_VERBS.has(word))
  const hasOtherId = all.some((other) => other !== leaf && /(?:^| )id$/.test(keyWords(other.key)))
  return needsNoId || hasOtherId || isGeneratedId(leaf.text)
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
function withoutCommentary(fields: readonly Leaf[], { effect }: ToolUse, given = ''): readonly Leaf[] {
  const remarks = fields.filter(isRemark)
  if (remarks.length === 0) return fields
  const reasons = remarks.filter(({ key }) => hasWord(key, REASON_WORDS))
  const notes = remarks.filter(({ key }) => hasWord(key, NOTE_WORDS))
  // A model thinks before it acts. One note after the other arguments is what they are about.
  const mayBePayload =
    effect === 'unknown' &&
    reasons.length + notes.length === 1 &&
    !opensWith(given, notes[0]) &&
    !fields.some(isInObject)
  const named = new Set(mayBePayload ? reasons : [...reasons, ...notes])
  const beside = new Set(remarks.filter((leaf) => !isInObject(leaf)))
  const others = fields.filter((leaf) => !named.has(leaf) && !beside.has(leaf))
  const isActionApart =
    beside.size > 1 && others.every(isInObject) && new Set(others.map((leaf) => namesOf(leaf)[0])).size === 1
  const left = isActionApart ? others : fields.filter((leaf) => !named.has(leaf))
  return left.length > 0 ? left : fields
}

function opensWith(given: string, leaf: Leaf | undefined): boolean {
  return leaf !== undefined && given.slice(given.search(/[\p{L}_]/u)).startsWith(leaf.key)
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
