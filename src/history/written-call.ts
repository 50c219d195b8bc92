import { isObject } from '../support/json/values.ts'
import { parseLoosely } from '../text/leaves.ts'
import { elementBefore, elementsOf } from '../text/markup.ts'

/** A call that a model wrote out as text, for its framework to parse. */
export interface WrittenCall {
  readonly name: string
  readonly arguments: string
  /** Where the framework added the observation to the model's own text. */
  readonly result?: string
  /** A block of code or JSON, which may as well be an answer. This is how a prompt that asks for one would name it. */
  readonly cue?: string
  /** `markup` says that it is a tool's call, as `<tool_call>` does. A `script` is a block of code. */
  readonly form?: 'markup' | 'script'
}

/** An action ends an answer, so only the end of a long one is read. */
const MAX_LENGTH = 20_000
const MAX_LINE_LENGTH = 400
/** A quick test, which every form below passes. */
const MAY_HOLD_CALL = /[{<`]|(?:Action|Act|Tool)[ \d*]{0,8}(?:Input)?[ \d*]{0,8}:/i
const ACTION = /(?:^|[\n.] ?)[ *]{0,4}(?:Action|Act|Tool)(?: \d{1,5})?\*{0,2}:\*{0,2}/i
const ACTION_INPUT = /(?:Action|Tool) Input(?: \d{1,5})?\*{0,2}:\*{0,2}/i
export const OBSERVATION = /(?:^|\n)[ *]{0,4}(?:Observation|Obs)(?: \d{1,5})?\*{0,2}:\*{0,2}/i
const NAME_KEYS = ['action', 'tool', 'tool_name', 'name', 'command', 'function']
const ARGUMENT_KEYS = ['action_input', 'tool_input', 'arguments', 'args', 'parameters', 'input']
const FINAL_ANSWER = /^final[ _]answer$/i
const FUNCTION = /^<function=([\w.-]{1,64})>(.*?)(?:<\/function>(?:\s{0,8}<\/\w{1,32}>)?)?$/s
const CLOSES_CALL = /<\/\w{0,32}(?:tool|function)\w{0,32}>$/
const FENCED_SCRIPT = /```(bash|sh|shell|py|python|tool_code)\n/g

function callOfJson(value: unknown): WrittenCall | undefined {
  if (!isObject(value)) return undefined
  const name = NAME_KEYS.map((key) => value[key]).find((found) => found !== undefined)
  if (isObject(name)) return callOfJson(name)
  const given = ARGUMENT_KEYS.map((key) => value[key]).find((found) => found !== undefined)
  if (typeof name !== 'string' || given === undefined) return undefined
  return { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) }
}

function jsonCall(text: string): WrittenCall | undefined {
  const start = text.indexOf('{')
  const call = start < 0 ? undefined : callOfJson(parseLoosely(text.slice(start, text.lastIndexOf('}') + 1)))
  const isMarked = ACTION.test(text) || CLOSES_CALL.test(text)
  return call && !isMarked ? { ...call, cue: call.name } : call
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
  const element = elementBefore(text)
  if (element?.name === 'code') return { name: 'code', arguments: element.body, cue: '<code>', form: 'script' }
  if (!element?.name.includes('_')) return undefined
  const parameters = elementsOf(element.body)?.map(({ name, body }) => [name, body])
  if (!parameters) return { name: element.name, arguments: element.body, cue: `<${element.name}>` }
  return { name: element.name, arguments: JSON.stringify(Object.fromEntries(parameters)) }
}

/** `<function=read_file><parameter=path>a.ts</parameter></function>` at the end of the text. */
function functionCall(text: string): WrittenCall | undefined {
  const [, name, body] =
    (text.includes('<function=') && FUNCTION.exec(text.slice(text.lastIndexOf('<function=')))) || []
  if (name === undefined || body === undefined) return undefined
  const parameters = body
    .split('<parameter=')
    .slice(1)
    .map((part) => {
      const end = part.indexOf('>')
      return [
        part.slice(0, end),
        part
          .slice(end + 1)
          .split('</parameter>')[0]
          ?.trim(),
      ]
    })
  return { name, arguments: parameters.length > 0 ? JSON.stringify(Object.fromEntries(parameters)) : body.trim() }
}

function fencedCall(text: string): WrittenCall | undefined {
  // Blocks in another language than the last only illustrate.
  const fences = [...text.matchAll(FENCED_SCRIPT)]
  const fence = fences.find(([, language]) => language === fences.at(-1)?.[1])
  if (!fence?.[1] || !/```(?:<end_code>)?$/.test(text)) return undefined
  return {
    name: fence[1],
    arguments: text.slice(fence.index + fence[0].length, text.lastIndexOf('```')),
    cue: fence[0].trim(),
    form: 'script',
  }
}

export function writtenCallOf(output: string): WrittenCall | undefined {
  if (!MAY_HOLD_CALL.test(output)) return undefined
  const [written = '', result] = output.slice(-MAX_LENGTH).split(OBSERVATION)
  const text = written.trim()
  const hasInput = ACTION_INPUT.test(text)
  const call = hasInput
    ? labelledCall(text)
    : (functionCall(text) ?? jsonCall(text) ?? taggedCall(text) ?? fencedCall(text) ?? labelledCall(text))
  if (!call || FINAL_ANSWER.test(call.name)) return undefined
  return { ...call, form: CLOSES_CALL.test(text) ? 'markup' : call.form, result: result?.trim() || undefined }
}

/** The code that a text ends in: a fenced block, an element, or a line that closes a bracket. Any protocol's call is one. */
export function closingCodeOf(output: string): string | undefined {
  const text = output.slice(-MAX_LENGTH).trimEnd()
  if (text.endsWith('```')) return text.slice(Math.max(0, text.lastIndexOf('```', text.length - 6)))
  const element = elementBefore(text)
  if (element) return text.slice(element.start)
  const line = text.slice(text.lastIndexOf('\n') + 1)
  return /\w[([].*[)\]]$|\{.*\}$/.test(line.slice(-MAX_LINE_LENGTH)) ? line : undefined
}
