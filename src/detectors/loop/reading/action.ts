import type { ToolCall } from '../../../history/step.ts'
import { digest } from '../../../support/hash.ts'
import { nameWords } from '../../shared/name-words.ts'
import { commandOf, type Effect, effectOf, isExplicitWait, isHandoff } from './effect.ts'
import { type Leaf, leavesOfText } from './json.ts'
import { acknowledges, type Verdict, verdictOf } from './verdict.ts'
import { isGeneratedId, keyWords, squeeze, stableForm, stableReceipt } from './volatile.ts'

/** A call in the form in which calls are compared. An undefined digest is unknown, and equal to nothing. */
export interface Action {
  readonly call: ToolCall
  readonly tool: string
  readonly effect: Effect
  readonly waits: boolean
  /** The arguments that say what to do. */
  readonly fields: readonly Leaf[]
  /** The digest of the tool and its arguments. */
  readonly request: string | undefined
  /** The result, or else the error's message. */
  readonly answer: string | undefined
  readonly answerLeaves: readonly Leaf[]
  /** The digest of the answer. */
  readonly outcome: string | undefined
  readonly verdict: Verdict
  /** Both digests. */
  readonly signature: string | undefined
}

const INCIDENTAL_KEY =
  /^(?:(?:request|trace|correlation|call|tool call|client (?:\w+ )?\w+) id|idempotency \w+|nonce|thoughts?|reasoning|rationale|explanation|task progress)$/
const MAKING_VERBS = ['create', 'insert']

/** An id that the agent made up for the thing that it is making, as `ticket_id` in `create_ticket`. */
function isFreshId(tool: string, { key, text }: Leaf): boolean {
  const name = nameWords(tool)
  const makes = MAKING_VERBS.some((verb) => name.includes(verb))
  const keys = makes ? ['id', 'uuid', `${name.at(-1)} id`] : name.includes('send') ? [`${name.at(-1)} id`] : []
  return keys.includes(keyWords(key)) && isGeneratedId(text)
}

function fieldsOf(tool: string, text: string): Leaf[] {
  const all = leavesOfText(text).filter((leaf) => leaf.path !== '' || leaf.text !== '{}')
  const hasCommand = commandOf(all) !== undefined
  const isIncidental = (leaf: Leaf) =>
    INCIDENTAL_KEY.test(keyWords(leaf.key)) ||
    (hasCommand && leaf.path === '.description') ||
    (leaf.key === 'reason' && isHandoff(tool)) ||
    isFreshId(tool, leaf)
  const telling = all.filter((leaf) => !isIncidental(leaf))
  return telling.length > 0 ? telling : all
}

const actions = new WeakMap<ToolCall, Action>()

export function actionOf(call: ToolCall): Action {
  const action = actions.get(call) ?? readAction(call)
  actions.set(call, action)
  return action
}

function readAction(call: ToolCall): Action {
  const tool = call.name
  const fields = call.arguments === undefined ? [] : fieldsOf(tool, call.arguments)
  const effect = effectOf(tool, fields)
  // An edit may change nothing but indentation.
  const written = fields.map(({ path, text }) => `${path} ${effect === 'write' ? text.trim() : squeeze(text)}`)
  const request = call.arguments === undefined ? undefined : digest([tool, ...written].join('\n'))

  const answer = call.error ? call.result || call.error.message : call.result
  const answerLeaves = answer === undefined ? [] : leavesOfText(answer)
  const verdict = verdictOf(answerLeaves, { isError: call.error !== undefined, looksUp: effect === 'read' })
  const isReceipt = verdict !== 'failed' && (effect === 'write' || (effect === 'unknown' && acknowledges(answerLeaves)))
  const form = isReceipt ? stableReceipt(answerLeaves, nameWords(tool).at(-1)) : stableForm(answerLeaves)
  const outcome = answer === undefined ? undefined : digest(form)
  // The type alone does not make two errors the same, unless the calls are the same too.
  const ending = outcome ?? call.error?.type
  const signature = request && ending && request + ending
  const waits = isExplicitWait(effect, fields)
  return { call, tool, effect, waits, fields, request, answer, answerLeaves, outcome, verdict, signature }
}
