// The pieces of a message, in the shapes of the conventions, OpenInference, OpenAI, Anthropic, Gemini, Bedrock, Haystack, LlamaIndex and the AI SDK.
import { flatMap } from '../../support/arrays.ts'
import { digest } from '../../support/hash.ts'
import { asArray, asName, asObject, asText, isObject, type JsonObject, unwrapJson } from '../../support/json/values.ts'
import type { MediaPart, Part, TextPart, ToolCallPart, ToolResultPart } from '../operation.ts'

const TOOL_CALL_TYPES = new Set(['tool_call', 'tool-call', 'tool_use', 'function', 'function_call', 'custom_tool_call'])
const TOOL_RESULT_TYPES = new Set([
  'tool_call_response',
  'tool-result',
  'tool_result',
  'function_result',
  'function_call_output',
  'custom_tool_call_output',
])
const OPENAI_HOSTED_CALL = /^(web_search|file_search|code_interpreter|mcp)_call$/
const REASONING_TYPES = new Set(['reasoning', 'thinking', 'text_reasoning'])
const MEDIA_TYPE = /image|audio|video|file|document|blob|uri|binary|inline_?data|^data$/i
const MODALITY = /image|audio|video/
/** How the AI SDK tags a tool's output. */
const TAGGED_OUTPUT = /^(?:error-)?(?:text|json)$|^content$/

export function isToolPartType(type: string): boolean {
  return TOOL_CALL_TYPES.has(type) || TOOL_RESULT_TYPES.has(type)
}

/** Nothing, or only texts with nothing in them. */
export function isEmptyContent(content: unknown): boolean {
  if (Array.isArray(content)) return content.every(isEmptyContent)
  if (!isObject(content)) return content === undefined || content === null || content === ''
  const part = asObject(content.message_content ?? content)
  return (part.content ?? part.text) === ''
}

export function readParts(content: unknown): Part[] {
  if (Array.isArray(content)) return flatMap(content, readPart)
  if (content === undefined || content === null) return []
  const parts = readPart(content)
  const isPlainData = parts.length === 0 && typeof content !== 'string' && asObject(content).type === undefined
  return isPlainData ? textPart('text', asText(content)) : parts
}

export function readPart(item: unknown): Part[] {
  if (!isObject(item)) return textPart('text', item)
  const value = isObject(item.message_content) ? item.message_content : item
  const type = asName(value.type ?? value.block_type)
  if (type === undefined) return readUntypedPart(value)
  if (TOOL_CALL_TYPES.has(type)) return readToolCall(value)
  if (TOOL_RESULT_TYPES.has(type)) return [readToolResult(value)]
  const hosted = readHostedPart(type, value)
  if (hosted) return hosted
  if (type === 'compaction') {
    return textPart('text', value.content ?? value.summary).map((part) => ({ ...part, isCompaction: true }))
  }
  if (REASONING_TYPES.has(type)) {
    return textPart('reasoning', plainText(value.content ?? value.text ?? value.thinking ?? value.summary))
  }
  if (MEDIA_TYPE.test(type)) return [mediaPart(type, value)]
  return textPart('text', value.content ?? value.text ?? value.refusal)
}

/** A tool that the provider runs itself, as the conventions, Anthropic and OpenAI write it. */
function readHostedPart(type: string, part: JsonObject): Part[] | undefined {
  const call = (fields: JsonObject): Part[] => readToolCall(fields).map((read) => ({ ...read, isHosted: true }))
  if (type === 'server_tool_call') return call({ ...part, arguments: part[type] ?? part.args })
  if (type === 'server_tool_use' || type === 'mcp_tool_use') return call(part)
  if (type === 'server_tool_call_response') return [readToolResult({ ...part, response: part[type] })]
  if (type.endsWith('_tool_result')) return [readToolResult(part)]
  const name = OPENAI_HOSTED_CALL.exec(type)?.[1]
  if (name === undefined) return undefined
  const input = part.action ?? part.queries ?? part.code ?? part.arguments
  const output = part.results ?? part.outputs ?? part.output
  return [...call({ id: part.id, name: part.name ?? name, input }), readToolResult({ id: part.id, output })]
}

/** Gemini, Bedrock and Haystack name a part by its key. */
function readUntypedPart(part: JsonObject): Part[] {
  const call = part.function_call ?? part.functionCall ?? part.toolUse ?? part.tool_call
  if (isObject(call)) return readToolCall(call)
  const result = part.function_response ?? part.functionResponse ?? part.toolResult
  if (isObject(result)) return [readToolResult(result)]
  if (isObject(part.tool_call_result)) {
    const { origin, result, error } = part.tool_call_result
    return [readToolResult({ ...asObject(origin), result, is_error: error })]
  }
  if (typeof part.text === 'string') return textPart(part.thought === true ? 'reasoning' : 'text', part.text)
  if (isObject(part.reasoningContent)) return textPart('reasoning', asObject(part.reasoningContent.reasoningText).text)
  const mediaKey = Object.keys(part).find((key) => key !== 'data' && MEDIA_TYPE.test(key) && isObject(part[key]))
  return mediaKey === undefined ? [] : [mediaPart(mediaKey, asObject(part[mediaKey]))]
}

export function textPart(type: TextPart['type'], text: unknown): TextPart[] {
  return typeof text === 'string' && text !== '' ? [{ type, text }] : []
}

function mediaPart(type: string, part: JsonObject): MediaPart {
  const hint = asName(part.modality ?? part.mime_type ?? part.mimeType ?? part.mediaType ?? part.media_type) ?? type
  const json = asText(part)
  const isKnown = json !== undefined && !json.includes('__REDACTED__')
  return { type: 'media', modality: MODALITY.exec(hint)?.[0] ?? 'file', digest: isKnown ? digest(json) : undefined }
}

function callIdOf(value: JsonObject): string | undefined {
  return asName(
    value.call_id ?? value.tool_call_id ?? value.toolCallId ?? value.tool_use_id ?? value.toolUseId ?? value.id,
  )
}

export function readToolCall(value: unknown): ToolCallPart[] {
  const outer = asObject(asObject(value).tool_call ?? value)
  const call = isObject(outer.function) ? outer.function : outer
  const name = asName(call.name ?? call.toolName ?? call.tool_name)
  if (name === undefined) return []
  const input = call.arguments ?? call.args ?? call.input ?? call.tool_kwargs ?? undefined
  return [{ type: 'tool_call', id: callIdOf(outer), name, arguments: asText(input) }]
}

export function readToolResult(value: JsonObject): ToolResultPart {
  const output = value.response ?? value.result ?? value.output ?? value.content ?? undefined
  const { type: tag, value: tagged } = asObject(output)
  const isTagged = typeof tag === 'string' && TAGGED_OUTPUT.test(tag) && tagged !== undefined
  const isError =
    value.is_error === true ||
    value.isError === true ||
    value.status === 'error' ||
    (isTagged && tag.startsWith('error'))
  return {
    type: 'tool_result',
    id: callIdOf(value),
    name: asName(value.name ?? value.toolName ?? value.tool_name),
    result: plainText(isTagged ? tagged : output),
    isError: isError || undefined,
  }
}

/** A list of content blocks as its text, and anything else as it is or as JSON. */
export function plainText(value: unknown): string | undefined {
  const texts = asArray(value).map(blockText)
  return texts.length > 0 && texts.every((text) => text !== undefined) ? texts.join('\n') : asText(value)
}

function blockText(value: unknown): string | undefined {
  const block = asObject(value)
  const keys = Object.keys(block)
  if (keys.length === 1 && keys[0] === 'json') return asText(block.json)
  const type = asName(block.type) ?? ''
  if (MODALITY.test(type) && (block.data ?? block.source ?? block.image_url) !== undefined) {
    // A screenshot's bytes are no text to check, yet must still tell one result from another.
    const media = mediaPart(type, block)
    return `[${media.modality} ${media.digest ?? 'unknown'}]`
  }
  const isTextBlock = block.type === undefined ? keys.length === 1 : /(?:^|_)text$/.test(type)
  const text = block.type === undefined ? block.text : (block.text ?? block.content)
  return isTextBlock && typeof text === 'string' ? text : undefined
}

/** Content that is a list of parts written as JSON, as flattened attributes and span events hold it. */
export function unwrapParts(content: unknown): unknown {
  if (typeof content !== 'string' || !content.startsWith('[{')) return content
  const blocks = asArray(unwrapJson(content))
  const isPart = (block: unknown) =>
    (asObject(block).type !== undefined || Object.keys(asObject(block)).length === 1) && readPart(block).length > 0
  return blocks.length > 0 && blocks.every(isPart) ? blocks : content
}
