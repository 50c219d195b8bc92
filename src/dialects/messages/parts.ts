// The pieces of a message, in the shapes of the conventions, OpenInference, OpenAI, Anthropic, Gemini, Bedrock and the AI SDK.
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
const REASONING_TYPES = new Set(['reasoning', 'thinking', 'text_reasoning'])
const MEDIA_TYPE = /image|audio|video|file|document|blob|uri|binary|inline_?data|^data$/i
const MODALITY = /image|audio|video/
/** How the AI SDK tags a tool's output. */
const TAGGED_OUTPUT = /^(?:error-)?(?:text|json)$|^content$/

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
  const type = asName(value.type)
  if (type === undefined) return readUntypedPart(value)
  if (TOOL_CALL_TYPES.has(type)) return readToolCall(value)
  if (TOOL_RESULT_TYPES.has(type)) return [readToolResult(value)]
  if (type === 'server_tool_call') return readToolCall({ ...value, arguments: value[type] })
  if (type === 'server_tool_call_response') return [readToolResult({ ...value, response: value[type] })]
  if (REASONING_TYPES.has(type)) {
    return textPart('reasoning', plainText(value.content ?? value.text ?? value.thinking ?? value.summary))
  }
  if (MEDIA_TYPE.test(type)) return [mediaPart(type, value)]
  return textPart('text', value.content ?? value.text ?? value.refusal)
}

/** Gemini and Bedrock name a part by its key. */
function readUntypedPart(part: JsonObject): Part[] {
  const call = part.function_call ?? part.functionCall ?? part.toolUse
  if (isObject(call)) return readToolCall(call)
  const result = part.function_response ?? part.functionResponse ?? part.toolResult
  if (isObject(result)) return [readToolResult(result)]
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
  const name = asName(call.name ?? call.toolName)
  if (name === undefined) return []
  const input = call.arguments ?? call.args ?? call.input ?? undefined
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
    name: asName(value.name ?? value.toolName),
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
