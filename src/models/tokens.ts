import { createRequire } from 'node:module'
import type * as TiktokenModule from 'tiktoken'
import type { Message, ModelOperation, Operation, Part } from '../dialects/operation.ts'
import { flatMap } from '../support/arrays.ts'
import { memoizeByText } from '../support/memo.ts'
import { splitText } from './split-text.ts'
import type { Catalog } from './types.ts'

type Encoding = 'cl100k_base' | 'o200k_base'

/** tiktoken is quadratic in the length of an unbroken run, so it is never given a long one. */
const COUNTED_AT_ONCE = 1024
/** The marks around each message, and those that open the reply, in OpenAI's chat format. */
const TOKENS_AROUND_MESSAGE = 4
const TOKENS_BEFORE_REPLY = 3
const OLDER_OPENAI_MODEL = /gpt-?(?:3\.?5|4(?![o.]))|text-embedding/i
const OPENAI_MODEL = /(?:^|[/:.])(?:(?:chat)?gpt-?\d|gpt-oss|o\d(?:-|$)|text-embedding-(?:3|ada))/i

interface Counter {
  readonly count: (text: string) => number
  readonly messages: WeakMap<Message, number>
}

function newCounter(encoding: Encoding): Counter {
  let tokenizer: TiktokenModule.Tiktoken | undefined
  const count = memoizeByText((text) => {
    tokenizer ??= (createRequire(import.meta.url)('tiktoken') as typeof TiktokenModule).get_encoding(encoding)
    let tokens = 0
    // As ordinary text: `<|endoftext|>` in a prompt is only characters.
    for (const piece of splitText(text, COUNTED_AT_ONCE)) tokens += tokenizer.encode_ordinary(piece).length
    return tokens
  })
  return { count, messages: new WeakMap() }
}

const olderCounter = newCounter('cl100k_base')
const currentCounter = newCounter('o200k_base')
const counterOf = (model = ''): Counter => (OLDER_OPENAI_MODEL.test(model) ? olderCounter : currentCounter)

/** Slow beside the other text checks, so count only where it can change an answer. */
export function countTokens(text: string | undefined, model?: string): number {
  return text === undefined || text === '' ? 0 : counterOf(model).count(text)
}

/** Whether `countTokens` uses this model's own vocabulary. For other vendors it is a stand-in. */
export function hasOwnTokenizer(model = ''): boolean {
  return OPENAI_MODEL.test(model)
}

/** The texts that a model reads in this part. An image or a file has none, and so is not counted. */
export function textsOf(part: Part): (string | undefined)[] {
  if (part.type === 'tool_call') return [part.name, part.arguments]
  if (part.type === 'tool_result') return [part.result]
  return part.type === 'media' ? [] : [part.text]
}

/** With the marks around it. */
export function countMessageTokens(message: Message, model?: string): number {
  return TOKENS_AROUND_MESSAGE + countContentTokens(message, model)
}

function countContentTokens(message: Message, model?: string): number {
  return sumOverTexts(message, counterOf(model).messages, (text) => countTokens(text, model))
}

function sumOverTexts(message: Message, known: WeakMap<Message, number>, sizeOf: (text?: string) => number): number {
  let size = known.get(message)
  if (size === undefined) {
    size = sum(flatMap(message.parts, textsOf), sizeOf)
    known.set(message, size)
  }
  return size
}

const messageBytes = new WeakMap<Message, number>()
const bytesOf = (text = ''): number => Buffer.byteLength(text)

/** A cheap bound on `countMessageTokens`: a text has no more tokens than bytes. */
export function mostMessageTokens(messages: readonly Message[] = []): number {
  return sum(messages, (message) => TOKENS_AROUND_MESSAGE + sumOverTexts(message, messageBytes, bytesOf))
}

/** The reported usage, with a cheap bound in place of a count that is missing. */
export function mostUsageOf(call: ModelOperation): { inputTokens: number; outputTokens: number } {
  const { usage, instructions, toolDefinitions, input, output } = call
  return {
    inputTokens:
      usage?.inputTokens ??
      bytesOf(instructions) + bytesOf(toolDefinitions) + mostMessageTokens(input) + TOKENS_BEFORE_REPLY,
    outputTokens: usage?.outputTokens ?? mostMessageTokens(output),
  }
}

/** All that the call was sent, or undefined where that was not captured. */
export function countInputTokens({ input, instructions, toolDefinitions, model }: ModelOperation): number | undefined {
  if (input === undefined) return undefined
  const fixed = countTokens(instructions, model) + countTokens(toolDefinitions, model)
  return fixed + sum(input, (message) => countMessageTokens(message, model)) + TOKENS_BEFORE_REPLY
}

export function countOutputTokens({ output, model }: ModelOperation): number | undefined {
  return output === undefined ? undefined : sum(output, (message) => countContentTokens(message, model))
}

/** Undefined is unknown. */
export interface Spend {
  /** Input and output together. */
  readonly tokens?: number
  readonly usd?: number
  /** Whether any of it was counted from the text, the sender having reported no usage. */
  readonly estimated: boolean
}

const NO_SPEND: Spend = { estimated: false }
const countedSpends = new WeakMap<Operation, Spend>()

/** What a span used: as reported, or else for a model call counted from its text. */
export function spendOf(operation: Operation | undefined, catalog: Catalog): Spend {
  if (operation === undefined) return NO_SPEND
  const { usage, costUsd } = operation
  const tokens = addKnown(usage?.inputTokens, usage?.outputTokens)
  // A call that failed is not charged for, unless it says so.
  const isCounted =
    tokens === undefined && operation.kind === 'model' && operation.error === undefined && !operation.isOutputOnly
  if (isCounted) return countedSpendOf(operation, catalog)
  return { tokens, usd: costUsd ?? (usage && catalog.costOf(operation, usage, operation.endNs)), estimated: false }
}

function countedSpendOf(call: ModelOperation, catalog: Catalog): Spend {
  let spend = countedSpends.get(call)
  if (spend === undefined) {
    const usage = { inputTokens: countInputTokens(call), outputTokens: countOutputTokens(call) }
    const tokens = addKnown(usage.inputTokens, usage.outputTokens)
    spend = { tokens, usd: call.costUsd ?? catalog.costOf(call, usage, call.endNs), estimated: tokens !== undefined }
    countedSpends.set(call, spend)
  }
  return spend
}

/** The sum of what is known. */
export function addSpend(total: Spend | undefined, more: Spend): Spend {
  if (total === undefined) return more
  return {
    tokens: addKnown(total.tokens, more.tokens),
    usd: addKnown(total.usd, more.usd),
    estimated: total.estimated || more.estimated,
  }
}

function addKnown(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined ? b : a + (b ?? 0)
}

function sum<T>(items: readonly T[], countOf: (item: T) => number): number {
  return items.reduce((total, item) => total + countOf(item), 0)
}
