import { isObject } from '../support/json/values.ts'
import { parseLoosely } from '../text/leaves.ts'

/** A call that a model wrote out as text, for its framework to parse. */
export interface WrittenCall {
  readonly name: string
  readonly arguments: string
  /** Where the framework added the observation to the model's own text. */
  readonly result?: string
}

/** An action ends an answer, so only the end of a long one is read. */
const MAX_LENGTH = 20_000
const ACTION = /(?:^|[\n.] ?)[ *]{0,4}(?:Action|Act|Tool)(?: \d{1,5})?\*{0,2}:\*{0,2}/i
const ACTION_INPUT = /(?:Action|Tool) Input(?: \d{1,5})?\*{0,2}:\*{0,2}/i
const OBSERVATION = /(?:^|\n)[ *]{0,4}(?:Observation|Obs)(?: \d{1,5})?\*{0,2}:\*{0,2}/i
const NEXT_THOUGHT = /\n *Thought(?: \d{1,5})?: *$/i
const NAME_KEYS = ['action', 'tool', 'tool_name', 'name', 'command', 'function']
const ARGUMENT_KEYS = ['action_input', 'tool_input', 'arguments', 'args', 'parameters', 'input']
const FINAL_ANSWER = /^final[ _]answer$/i
const FENCED_SCRIPT = /```(bash|sh|shell|py|python|tool_code)\n/

function callOfJson(value: unknown): WrittenCall | undefined {
  if (!isObject(value)) return undefined
  const name = NAME_KEYS.map((key) => value[key]).find((found) => found !== undefined)
  if (isObject(name)) return callOfJson(name)
  const given = ARGUMENT_KEYS.map((key) => value[key]).find((found) => found !== undefined)
  if (typeof name !== 'string' || given === undefined) return undefined
  return { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) }
}

function jsonCall(text: string): WrittenCall | undefined {
  return callOfJson(parseLoosely(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)))
}

/** `Action: search` with `Action Input: …`, or `Action 2: Search[…]`, or `Action: go to desk 1`. */
function labelledCall(text: string): WrittenCall | undefined {
  const label = ACTION.exec(text)
  if (!label) return undefined
  const body = text.slice(label.index + label[0].length).trim()
  const [name = '', input] = body.split(ACTION_INPUT)
  if (input !== undefined) return { name: name.replace(/[*`]/g, '').trim(), arguments: input.trim() }
  const verb = /^[\p{L}_][\p{L}\d_.-]{0,63}/u.exec(body)?.[0]
  if (!verb) return undefined
  const rest = body.slice(verb.length).trim()
  return { name: verb, arguments: /^[[(]/.test(rest) && /[\])]$/.test(rest) ? rest.slice(1, -1) : rest }
}

/** `<read_file><path>a.ts</path></read_file>` at the end of the text. */
function taggedCall(text: string): WrittenCall | undefined {
  const name = /<\/([a-z]{1,24}(?:_[a-z]{1,24}){1,4})>$/.exec(text)?.[1]
  const start = name ? text.lastIndexOf(`<${name}>`) : -1
  if (!name || start < 0) return undefined
  const body = text.slice(start + `<${name}>`.length, -`</${name}>`.length)
  const parameters = body.split(/<\/\w{1,32}>/).flatMap((part) => {
    const opening = /^<(\w{1,32})>/.exec(part.trimStart())
    return opening ? [[opening[1], part.trimStart().slice(opening[0].length)]] : []
  })
  return { name, arguments: parameters.length > 0 ? JSON.stringify(Object.fromEntries(parameters)) : body }
}

function fencedCall(text: string): WrittenCall | undefined {
  const fence = FENCED_SCRIPT.exec(text)
  if (!fence?.[1] || !/```(?:<end_code>)?$/.test(text)) return undefined
  return { name: fence[1], arguments: text.slice(fence.index + fence[0].length, text.lastIndexOf('```')) }
}

export function writtenCallOf(output: string): WrittenCall | undefined {
  const [written = '', result] = output.slice(-MAX_LENGTH).split(OBSERVATION)
  const text = written.trim()
  const hasInput = ACTION_INPUT.test(text)
  const call = hasInput
    ? labelledCall(text)
    : (jsonCall(text) ?? taggedCall(text) ?? fencedCall(text) ?? labelledCall(text))
  if (!call || FINAL_ANSWER.test(call.name)) return undefined
  return result?.trim() ? { ...call, result: result.trim() } : call
}

/** The latest observation in a message, which may be a prompt that holds the whole scratchpad. */
export function observationIn(input: string): string {
  return (input.split(OBSERVATION).at(-1) ?? '').trimEnd().replace(NEXT_THOUGHT, '').trim()
}

export function isObservation(input: string): boolean {
  return OBSERVATION.exec(input)?.index === 0
}
