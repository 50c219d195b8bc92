// How messages and advice name the things of a run. All that they quote is masked with the rest of a finding.
import type { AnnotatedCall } from '../../annotations/call.ts'
import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { Message } from '../../dialects/operation.ts'
import { excerpt, listOf } from '../../support/text.ts'
import type { Leaf } from '../../text/leaves.ts'

interface Bulk {
  readonly what: string
  /** Where it is one tool's results. */
  readonly tool?: string
  readonly length: number
}

const NAME_LENGTH = 60
const VALUE_LENGTH = 60
const MAX_NAMED = 3
const STATUS = /^\W{0,3}(?:(?:http|error|status|code)\W{1,4}){0,3}([45]\d\d)\b/i
const ERROR_KEY = /^(?:error|message|detail|reason|stderr|output)$/

/** A tool, an argument, a field or a node. */
export function named(name: string): string {
  return `\`${excerpt(name, NAME_LENGTH).replaceAll('`', "'")}\``
}

/** The first few that differ. */
export function allNamed(names: Iterable<string>): string {
  return listOf([...new Set(names)].slice(0, MAX_NAMED).map(named))
}

/** `order="A-7", limit="5"` */
export function describeArguments(fields: readonly Leaf[]): string {
  const pairs = fields.slice(0, MAX_NAMED).map(({ key, text }) => {
    // In this form, masking knows a secret by its name.
    const value = JSON.stringify(excerpt(text, VALUE_LENGTH))
    return key === '' ? value : `${excerpt(key, NAME_LENGTH)}=${value}`
  })
  return pairs.join(', ') + (fields.length > MAX_NAMED ? ', …' : '')
}

/** To follow "failed": " with 502", or with the error's words. Empty where it gave none. */
export function describeFailure({ content, error }: AnnotatedCall): string {
  const said = content?.leaves.find(({ key, text }) => ERROR_KEY.test(key) && text !== '')?.text ?? content?.text
  const words = said || error?.type
  if (!words) return ''
  return ` with ${STATUS.exec(words)?.[1] ?? `"${excerpt(words, VALUE_LENGTH)}"`}`
}

/** What takes the most room in some of a prompt's messages, with its share of their length. */
export function bulkOf(messages: readonly Message[]): (Bulk & { share: number }) | undefined {
  const toolOfCall = new Map(partsOf(messages, 'tool_call').map(({ id, name }) => [id, name]))
  const sizes = new Map<string, Bulk>()
  let total = 0
  const add = (what: string, length: number, tool?: string): void => {
    sizes.set(what, { what, tool, length: length + (sizes.get(what)?.length ?? 0) })
    total += length
  }
  for (const message of messages) {
    add(BY_ROLE[message.role], textOf([message])?.length ?? 0)
    for (const call of partsOf([message], 'tool_call'))
      add(`the arguments of ${named(call.name)}`, call.arguments?.length ?? 0)
    for (const { id, name = toolOfCall.get(id), result = '' } of partsOf([message], 'tool_result'))
      add(name === undefined ? BY_ROLE.tool : `the results of ${named(name)}`, result.length, name)
  }
  const [most] = [...sizes.values()].sort((a, b) => b.length - a.length)
  return most && total > 0 ? { ...most, share: most.length / total } : undefined
}

const BY_ROLE = {
  system: 'the system messages',
  user: "the user's messages",
  assistant: "the model's own answers",
  tool: 'tool results',
}
