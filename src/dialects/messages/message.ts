import { flatMap } from '../../support/arrays.ts'
import { digest } from '../../support/hash.ts'
import { CLASS_KEY } from '../../support/json/python.ts'
import { asArray, asName, asObject, isObject, type JsonObject, unwrapJson } from '../../support/json/values.ts'
import type { Message, Part, Role } from '../operation.ts'
import { isPlaceholder } from '../placeholders.ts'
import { readPrinted } from '../printed-value.ts'
import {
  isEmptyContent,
  isToolPartType,
  readPart,
  readParts,
  readToolCall,
  readToolResult,
  textPart,
  unwrapParts,
} from './parts.ts'

/** A message, with what its wrapping said beside it. */
export interface ReadMessage {
  readonly message: Message
  readonly finishReason?: string
  readonly isRedacted: boolean
  /** It has nothing in it, as against parts of a kind that is unknown here. */
  readonly isBlank: boolean
}

const ROLE_NAMES: Record<Role, string> = {
  system: 'system developer',
  user: 'user human',
  assistant: 'assistant ai model agent bot chatbot toolcall functioncall',
  tool: 'tool function toolresponse toolresult tooloutput functionresponse functionresult observation environment ipython',
}
const ROLES = new Map(
  Object.entries(ROLE_NAMES).flatMap(([role, names]) => names.split(' ').map((name) => [name, role as Role] as const)),
)

/** Also knows LangChain's class names, such as `AIMessageChunk`, and Python's enum text, such as `AuthorRole.USER`. */
export function roleNamed(name: unknown): Role | undefined {
  if (typeof name !== 'string') return undefined
  const plain = ROLES.get(name)
  if (plain) return plain
  const word = name.slice(name.lastIndexOf('.') + 1).toLowerCase()
  return ROLES.get(word.replace(/[-_ ]/g, '').replace(/message(?:chunk)?$/, ''))
}

/** Whether a structure says whose message it is. */
export function isMessage(value: unknown): boolean {
  const outer = asObject(value)
  return namedRole(unwrap(isObject(outer.message) ? outer.message : outer)) !== undefined
}

function namedRole(fields: JsonObject): Role | undefined {
  const className = asName(fields[CLASS_KEY])?.match(/^\w+Message(?:Chunk)?$/)?.[0]
  return roleNamed(fields.role ?? className) ?? (isLonePart(fields) ? undefined : roleNamed(fields.type))
}

export function createMessage(role: Role, parts: readonly Part[]): Message {
  // A list that was pushed to has room for 17, and a history keeps these for long.
  return { role, parts: parts.slice(), hash: digest(role + JSON.stringify(parts)) }
}

/** One message in any provider's or framework's shape. `defaultRole` is for one that names none. */
export function readMessage(value: unknown, defaultRole: Role): ReadMessage {
  const outer = asFields(value)
  const fields = unwrap(isObject(outer.message) ? outer.message : outer)
  const named = namedRole(fields)
  const all = partsIn(fields, named)
  const parts = flatMap(all, withoutPlaceholder)
  const reason = outer.finish_reason ?? outer.finishReason ?? outer.stop_reason
  return {
    message: createMessage(roleOf(named, all) ?? defaultRole, parts),
    finishReason: asName(reason ?? asObject(fields.response_metadata ?? fields.meta).finish_reason),
    isRedacted: all.some((part, index) => part !== parts[index]),
    isBlank:
      all.length === 0 &&
      (named ?? reason ?? contentOf(fields)) !== undefined &&
      !isLonePart(fields) &&
      isEmptyContent(contentOf(fields)),
  }
}

function asFields(value: unknown): JsonObject {
  if (isObject(value)) return value
  const printed = readPrinted(value)
  if (isMessage(printed)) return asObject(printed)
  const isRoleAndContent = Array.isArray(value) && value.length === 2 && roleNamed(value[0]) !== undefined
  return isRoleAndContent ? { role: value[0], content: value[1] } : { content: value }
}

/** One of LangChain's serialised forms, or Gemini's candidate. */
function unwrap(fields: JsonObject): JsonObject {
  if (isObject(fields.kwargs)) return { type: asArray(fields.id).at(-1), ...fields.kwargs }
  if (isObject(fields.data) && roleNamed(fields.type)) return { type: fields.type, ...fields.data }
  if (isObject(fields.content) && 'parts' in fields.content) return { role: fields.role, ...fields.content }
  return fields
}

/** The Responses API lists calls, results and reasoning beside the messages. */
function isLonePart(fields: JsonObject): boolean {
  if (fields.role !== undefined || typeof fields.type !== 'string' || fields.type === 'message') return false
  return roleNamed(fields.type) === undefined || isObject(fields.function) || isToolPartType(fields.type)
}

function contentOf(fields: JsonObject): unknown {
  return fields.parts ?? fields.contents ?? fields.content ?? fields.blocks ?? fields.text ?? fields.refusal
}

function partsIn(fields: JsonObject, role: Role | undefined): Part[] {
  if (isLonePart(fields)) return readPart(fields)
  const content = unwrapParts(contentOf(fields))
  const parts = readParts(content)
  const isResult = role === 'tool' || asName(fields.tool_call_id) !== undefined
  if (isResult && !parts.some((part) => part.type === 'tool_result')) {
    return [readToolResult({ ...fields, content })]
  }
  const calls = flatMap(
    [...asArray(unwrapJson(fields.tool_calls ?? fields.toolCalls)), fields.function_call],
    readToolCall,
  )
    // LangChain lists a call both among the content's blocks and apart.
    .filter((call) => !parts.some((part) => part.type === 'tool_call' && part.id === call.id))
  return [...textPart('reasoning', fields.reasoning_content ?? fields.reasoning), ...parts, ...calls]
}

/** Several providers send tool results under the user's role. */
function roleOf(named: Role | undefined, parts: readonly Part[]): Role | undefined {
  if (parts.length > 0 && parts.every((part) => part.type === 'tool_result')) return 'tool'
  const isFromModel = parts.some((part) => part.type === 'tool_call' || part.type === 'reasoning')
  return named ?? (isFromModel ? 'assistant' : undefined)
}

function withoutPlaceholder(part: Part): Part[] {
  switch (part.type) {
    case 'tool_call':
      return [isPlaceholder(part.arguments ?? '') ? { ...part, arguments: undefined } : part]
    case 'tool_result':
      return [isPlaceholder(part.result ?? '') ? { ...part, result: undefined } : part]
    case 'media':
      return [part]
    default:
      return isPlaceholder(part.text) ? [] : [part]
  }
}
