import type { ToolHints } from '../dialects/operation.ts'
import { mapDefined } from '../support/arrays.ts'
import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import type { Leaf } from '../text/leaves.ts'
import { fitsWildcards } from '../text/wildcards.ts'
import { hasWord, nameWords } from '../text/words.ts'
import type { AnnotationSettings } from './settings.ts'
import type { Effect, ToolUse } from './tool-use.ts'
import {
  CHECKING_COMMAND,
  COMMAND_KEYS,
  FINAL_TOOL,
  HANDOFF,
  IDLE_COMMAND,
  PROGRAM_SUITES,
  PUBLISHED_WORDS,
  QUERY_KEYS,
  READING_COMMAND,
  SENDING_COMMAND,
  SLEEP,
  VERBS,
  WRITING_COMMAND,
  WRITING_SQL,
} from './vocabulary.ts'

const UNKNOWN: ToolUse = { effect: 'unknown' }
const LOOKUP: ToolUse = { effect: 'reads', purpose: 'lookup' }
const MAX_COMMAND_LENGTH = 2000

export function changesThings(effect: Effect): boolean {
  return effect === 'writes' || effect === 'sends'
}

/** Whether people outside may read what a call is given. */
export function publishes(tool: string, effect: Effect): boolean {
  return effect === 'sends' || (effect === 'writes' && hasWord(tool, PUBLISHED_WORDS))
}

/** What the settings or an MCP server say of a tool. */
export function statedEffectOf(
  tool: string,
  hints: ToolHints | undefined,
  { tool_effects }: AnnotationSettings,
): Effect | undefined {
  if (Object.hasOwn(tool_effects, tool)) return tool_effects[tool]
  for (const pattern in tool_effects) if (fitsWildcards(pattern, tool)) return tool_effects[pattern]
  if (hints?.readOnly) return 'reads'
  if (hints?.readOnly === undefined && !hints?.destructive) return undefined
  return hints.openWorld ? 'sends' : 'writes'
}

/** A stated effect wins over a guessed one, whose purpose stays if it fits. */
export function withStatedEffect(guessed: ToolUse, effect: Effect | undefined): ToolUse {
  if (effect === undefined || effect === guessed.effect) return guessed
  if (guessed.purpose === 'answer' || guessed.purpose === 'handoff') return { ...guessed, effect }
  return effect === 'reads' ? LOOKUP : { effect }
}

export const useOfName: (name: string, caches: Caches) => ToolUse = perText((name) => {
  const words = nameWords(name)
  if (HANDOFF.test(words.join(' '))) return { effect: 'unknown', purpose: 'handoff' }
  if (FINAL_TOOL.test(words.join(' '))) return { effect: 'unknown', purpose: 'answer' }
  const uses = mapDefined(words, (word) => VERBS.find(([, verbs]) => verbs.has(word))?.[0])
  // In `build_status` the first word is a noun.
  if (uses[0]?.purpose === 'check' && uses.some(({ purpose }) => purpose === 'lookup')) return LOOKUP
  return uses[0] ?? UNKNOWN
})

/** What a call does, as far as its name and arguments tell. */
export function guessUse(tool: string, fields: readonly Leaf[], caches: Caches): ToolUse {
  const named = useOfName(tool, caches)
  if (named.purpose === 'handoff' || named.purpose === 'answer') return named
  const subcommand = fields.find(({ key, text }) => COMMAND_KEYS.has(key) && key !== 'code' && /^\w{1,32}$/.test(text))
  const ofSubcommand = subcommand ? useOfName(subcommand.text, caches) : UNKNOWN
  if (ofSubcommand !== UNKNOWN) return ofSubcommand
  if (fields.some(({ text }) => WRITING_SQL.test(text))) return { effect: 'writes' }
  if (named.purpose !== 'lookup' && fields.some(({ key }) => key === 'direction'))
    return { effect: 'unknown', purpose: 'relative' }
  if (named !== UNKNOWN) return named
  const command = commandOf(fields)
  if (command !== undefined) return useOfScript(command)
  return fields.some(({ key }) => isQueryKey(key)) ? LOOKUP : UNKNOWN
}

/** The commands of a shell script, in order. */
export function splitCommands(script: string): string[] {
  return script.split(/&&|[;|\n]/)
}

function useOfScript(script: string): ToolUse {
  const commands = mapDefined(splitCommands(script), (command) => command.trim() || undefined)
  if (commands.some((command) => SENDING_COMMAND.test(command))) return { effect: 'sends' }
  if (commands.some((command) => WRITING_COMMAND.test(command))) return { effect: 'writes' }
  if (commands.length > 0 && commands.every((command) => IDLE_COMMAND.test(command))) return { effect: 'nothing' }
  const active = commands.filter((command) => !READING_COMMAND.test(command))
  if (active.length === 0) return LOOKUP
  if (active.every((command) => SLEEP.exec(command)?.index === 0) && active.length === commands.length)
    return { effect: 'waits' }
  return active.every((command) => CHECKING_COMMAND.test(command)) ? { effect: 'reads', purpose: 'check' } : UNKNOWN
}

/** The shell command or sub-command of a tool that does many things. */
export function commandOf(fields: readonly Leaf[]): string | undefined {
  const parts = fields.filter(({ key }) => COMMAND_KEYS.has(key) || key === '')
  return parts.length > 0 ? parts.map(({ text }) => text.slice(0, MAX_COMMAND_LENGTH)).join(' ') : undefined
}

export function isQueryKey(key: string): boolean {
  return hasWord(key, QUERY_KEYS)
}

/** Whether the call asks for time to pass, whatever else it does. */
export function asksToWait(effect: Effect, fields: readonly Leaf[]): boolean {
  if (effect === 'waits') return fields.length === 0 || fields.some(({ text }) => text !== '0')
  const isWait = ({ key, text }: Leaf): boolean =>
    /^(?:wait|sleep|delay)(?!.{0,12}timeout)/i.test(key) && Number.parseFloat(text) > 0
  return fields.some(isWait) || (!changesThings(effect) && SLEEP.test(commandOf(fields) ?? ''))
}

/** Whether a call's name has one of the verbs, or a command in it begins with one. */
export function hasVerb(tool: string, fields: readonly Leaf[], verbs: ReadonlySet<string>): boolean {
  const commands = splitCommands(commandOf(fields) ?? '')
  const verbsIn = (command: string): string[] => {
    const [program = '', ...words] = command.trim().split(' ', 4)
    return PROGRAM_SUITES.has(program) ? words.filter((word) => /^[a-z_]+$/.test(word)) : [program]
  }
  return [tool, ...commands.flatMap(verbsIn)].some((name) => hasWord(name, verbs))
}
