import { parseField } from '../../support/json/scan.ts'
import { asArray, asName, asObject, asText, isObject, parseJson, unwrapJson } from '../../support/json/values.ts'
import type { Reading } from '../dialect.ts'
import { readDocuments } from '../documents.ts'
import { failureIf } from '../failure.ts'
import { textOf } from '../message-text.ts'
import { plainText } from '../messages/parts.ts'
import { readPrinted, toJsonText } from '../printed-value.ts'
import type { SpanView } from '../span-view.ts'

/** Reads a span from the input and output of the function that it wraps, which is all that some senders record. */
export function readCall(span: SpanView, kind: Reading['kind'], inputKey: string, outputKey: string): Reading {
  if (kind === undefined || kind === 'other' || kind === 'embedding') return {}
  if (kind === 'model') return readRequestAndResponse(span, requestOf(span.value(inputKey)), span.value(outputKey))
  const input = argumentsOf(toJsonText(span.content(inputKey)))
  const output = span.content(outputKey)
  switch (kind) {
    case 'tool':
      return { arguments: input, ...readToolOutput(output) }
    case 'retrieval':
      return { query: soleText(input), documents: readDocuments(output) }
    case 'agent':
      return {
        input: span.toMessages(soleText(input), 'user'),
        // A graph's output is its whole history, of which the answer is the end.
        output: span.toMessages(asText(parseField(output, 'outputs')) ?? output, 'assistant')?.slice(-1),
      }
  }
}

/** As JSON. A function's `prompt` can be a whole request, as Python prints it. */
function requestOf(input: unknown): string | undefined {
  const text = asText(input)
  const printed =
    readPrinted(text) ?? (text?.startsWith('{"prompt"') ? readPrinted(parseField(text, 'prompt')) : undefined)
  return asObject(printed).messages === undefined ? text : asText(printed)
}

function readRequestAndResponse(span: SpanView, request: string | undefined, response: unknown): Reading {
  return {
    instructions: textOf(span.toMessages(parseField(request, 'system', 'instructions'), 'system')),
    toolDefinitions: asText(parseField(request, 'tools') ?? undefined),
    input: span.toMessages(request, 'user'),
    ...span.toAnswer(response),
  }
}

/** Python decorators record `{args, kwargs}`, and LangChain's callbacks wrap the arguments in `inputs`. */
export function argumentsOf(input: string | undefined): string | undefined {
  if (input === undefined || !/^\{\s*"(?:args|kwargs|input_str|inputs)"/.test(input)) return input
  const fields = asObject(parseJson(input))
  const { args, kwargs, inputs, input_str: text } = fields
  if (isObject(kwargs) && Object.keys(fields).length === 1) return asText(kwargs)
  if (isObject(kwargs) && (inputs ?? text) !== undefined) return asText(inputs ?? text)
  if (!Array.isArray(args) || !isObject(kwargs)) return input
  if (args.length === 0) return asText(kwargs)
  return asText(args.length === 1 && Object.keys(kwargs).length === 0 ? args[0] : { args, kwargs })
}

/** The text of a call whose one argument is text; otherwise the input as it is. */
function soleText(input: string | undefined): string | undefined {
  const value = input?.startsWith('"') ? parseJson(input) : unwrapJson(input)
  const values = isObject(value) ? Object.values(value) : [asArray(value).length === 1 ? asArray(value)[0] : value]
  const text = values.length === 1 ? values[0] : (asObject(value).query ?? asObject(value).task)
  return typeof text === 'string' ? text : input
}

/** LangChain and LlamaIndex record a tool's result beside its call's id or arguments, which would make it look new. */
export function readToolOutput(output: string | undefined): Reading {
  if (output?.startsWith('"')) return { result: asText(parseJson(output)) ?? output }
  if (output?.startsWith('{') && output.includes('"raw_output"') && parseField(output, 'raw_input') !== undefined) {
    const result = plainText(parseField(output, 'blocks', 'content', 'raw_output'))
    return { result, error: failureIf(parseField(output, 'is_error') === true, result) }
  }
  if (!output?.startsWith('{') || !output.includes('"tool_call_id"')) return { result: output }
  const outer = asObject(parseJson(output))
  const wrapped = asObject(outer.output ?? outer)
  const message = asObject(wrapped.data ?? wrapped.kwargs ?? wrapped)
  if (message.tool_call_id === undefined || message.content === undefined) return { result: output }
  const result = plainText(message.content)
  return { result, callId: asName(message.tool_call_id), error: failureIf(message.status === 'error', result) }
}
