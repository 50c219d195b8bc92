import { memoizeByText } from '../support/memo.ts'
import type { Leaf } from '../text/leaves.ts'
import { nameWords, wordSet } from '../text/words.ts'

/**
 * What a call does, as far as its name and arguments tell. A `check` runs tests or a build; a `note` is the agent
 * thinking aloud; a `relative` action adds to the one before, as scrolling does. An `unknown` one may change anything.
 */
export type Effect = 'read' | 'check' | 'write' | 'note' | 'wait' | 'relative' | 'unknown'

const VERBS: readonly (readonly [Effect, ReadonlySet<string>])[] = [
  [
    'read',
    wordSet(`read get list search find lookup look view show fetch query grep glob describe inspect retrieve browse
      open cat ls check poll status extract calculate compute count peek tail head stat screenshot snapshot`),
  ],
  ['check', wordSet('test tests pytest lint build compile verify validate typecheck')],
  [
    'write',
    wordSet(`write create send post put update edit set add append insert delete remove move rename copy save replace
      patch apply book cancel submit upload publish commit push deploy install pay charge refund notify reply
      schedule overwrite restart upsert`),
  ],
  ['note', wordSet('think thinking sequentialthinking reflect reason plan todo todos todowrite scratchpad')],
  ['wait', wordSet('wait sleep pause delay await')],
  ['relative', wordSet('scroll swipe press key keypress increment decrement next advance forward zoom undo step')],
]

const READING_COMMAND =
  /^(?:cd|ls|cat|head|tail|less|grep|egrep|rg|find|tree|wc|pwd|echo|which|stat|file|diff|sort|uniq|nl|ps|jq|sed -n|git (?:status|diff|log|show|grep|blame)|(?:kubectl|docker) (?:get|describe|logs|ps))(?: |$)/
const CHECKING_COMMAND = /^(?:\S+ ){0,3}?(?:pytest|unittest|jest|vitest|tsc|mypy|eslint|make|test|build|lint)(?: |$)/
const WRITING_COMMAND =
  /^(?:rm|mv|cp|mkdir|touch|tee|sed -i|git (?:add|commit|push|apply))(?: |$)|(?<![\d&=-])> ?(?!\/dev\/|&)[\w./]/
const SLEEP = /\b(?:sleep|start-sleep(?: -s\w{0,6})?|timeout \/t)[ (]{1,2}(?:[1-9]|0?\.\d{0,3}[1-9])/i
const COMMAND_KEYS = wordSet('command cmd script code action operation method')
const QUERY_KEYS = wordSet('query q queries question keyword keywords term terms search')
const MAX_COMMAND_LENGTH = 2000
const NAME_CACHE_BYTES = 1024 * 1024

const effectOfName = memoizeByText((name): Effect => {
  const effects = nameWords(name).flatMap((word) => VERBS.find(([, verbs]) => verbs.has(word))?.[0] ?? [])
  // In `build_status` the first word is a noun.
  if (effects[0] === 'check' && effects.includes('read')) return 'read'
  return effects[0] ?? 'unknown'
}, NAME_CACHE_BYTES)

function effectOfShell(script: string): Effect {
  const commands = script.split(/&&|[;|\n]/).flatMap((command) => command.trim() || [])
  if (commands.some((command) => WRITING_COMMAND.test(command))) return 'write'
  const active = commands.filter((command) => !READING_COMMAND.test(command))
  if (active.length === 0) return 'read'
  return active.every((command) => CHECKING_COMMAND.test(command)) ? 'check' : 'unknown'
}

/** The shell command or sub-command of a tool that does many things. */
export function commandOf(fields: readonly Leaf[]): string | undefined {
  const parts = fields.filter(({ key }) => COMMAND_KEYS.has(key) || key === '')
  return parts.length > 0 ? parts.map(({ text }) => text.slice(0, MAX_COMMAND_LENGTH)).join(' ') : undefined
}

export function isQueryKey(key: string): boolean {
  return nameWords(key).some((word) => QUERY_KEYS.has(word))
}

export function effectOf(tool: string, fields: readonly Leaf[]): Effect {
  const command = commandOf(fields)
  const subcommand = fields.find(({ key, text }) => COMMAND_KEYS.has(key) && key !== 'code' && /^\w{1,32}$/.test(text))
  const ofSubcommand = subcommand ? effectOfName(subcommand.text) : 'unknown'
  if (ofSubcommand !== 'unknown') return ofSubcommand
  if (
    fields.some(({ text }) =>
      /^(?:insert into|update \S{1,64} set|delete from|(?:create|alter|drop) table)\b/i.test(text),
    )
  ) {
    return 'write'
  }
  const named = effectOfName(tool)
  if (named !== 'read' && fields.some(({ key }) => key === 'direction')) return 'relative'
  if (named !== 'unknown') return named
  if (command !== undefined) return effectOfShell(command)
  return fields.some(({ key }) => isQueryKey(key)) ? 'read' : 'unknown'
}

/** Whether the call asks for time to pass. */
export function isExplicitWait(effect: Effect, fields: readonly Leaf[]): boolean {
  if (effect === 'wait') return fields.length === 0 || fields.some(({ text }) => text !== '0')
  const asksToWait = ({ key, text }: Leaf) => /^(?:wait|sleep|delay)/i.test(key) && Number.parseFloat(text) > 0
  return fields.some(asksToWait) || (effect !== 'write' && SLEEP.test(commandOf(fields) ?? ''))
}

const HANDOFF =
  /\b(?:transfer (?:back )?to|hand ?(?:off|over|back)|delegate|(?:ask|call) (?:\w+ )?(?:agent|coworker))\b/

export const isHandoff: (tool: string) => boolean = memoizeByText(
  (tool) => HANDOFF.test(nameWords(tool).join(' ')),
  NAME_CACHE_BYTES,
)
