import { z } from 'zod'
import { asText, isObject } from '../support/json/values.ts'
import { withPaths } from './attribute-path.ts'
import type { Dialect, Kind, Reading } from './dialect.ts'
import { dimensionsSchema } from './dimensions.ts'
import { readDocuments } from './documents.ts'
import { failureIf } from './failure.ts'
import { toPlain } from './plain-value.ts'
import type { SpanView } from './span-view.ts'
import { inclusiveUsage } from './usage.ts'

const attribute = (holds: string) => z.string().min(1).optional().describe(`The attribute that holds ${holds}.`)

const attributesSchema = z.strictObject({
  conversation_id: attribute('the id of the conversation'),
  agent_name: attribute("the agent's name"),
  provider: attribute("the model's provider"),
  model: attribute("the model's name"),
  instructions: attribute('the system prompt'),
  input: attribute("the messages sent, a tool's arguments, or a retrieval's query"),
  output: attribute("the answer, a tool's result, or a retrieval's documents"),
  tool_name: attribute("the tool's name"),
  tool_call_id: attribute('the id of the tool call'),
  error: attribute('an error message, or true, when the call failed'),
  input_tokens: attribute('the count of input tokens, cached ones included'),
  output_tokens: attribute('the count of output tokens'),
  cache_read_tokens: attribute('the count of input tokens read from the cache'),
  cache_write_tokens: attribute('the count of input tokens written to the cache'),
  context_window: attribute("the size of the model's context window"),
  cost_usd: attribute('the cost in US dollars'),
  state: attribute("the agent's state after this step, as JSON"),
})

const ruleSchema = z.strictObject({
  span_name: z.string().optional().describe('The name of the spans that the rule is for. `*` stands for any text.'),
  where: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .default({})
    .describe('Attributes that those spans have, with their values. `*` stands for any text.'),
  kind: z
    .enum(['model', 'tool', 'agent', 'retrieval', 'embedding', 'other'])
    .optional()
    .describe('What those spans are. Without it they keep the kind that was recognised.'),
  attributes: attributesSchema
    .prefault({})
    .describe(
      'Where those spans keep each piece: an attribute, or a path into one, such as `app.reply.choices[0].text`.',
    ),
})

export const mappingSchema = z.strictObject({
  rules: z
    .array(ruleSchema)
    .default([])
    .describe(
      'How to read spans that no known instrumentation wrote. Every rule that fits applies, the last one last.',
    ),
  dimensions: dimensionsSchema,
})

export type MappingSettings = z.output<typeof mappingSchema>
type Rule = z.output<typeof ruleSchema>

export function customDialect(rule: Rule): Dialect {
  const conditions = Object.entries(rule.where)
  const paths = Object.values(rule.attributes).filter((path) => path !== undefined)
  return {
    name: 'custom',
    matches: ({ span, attributes }) =>
      fits(span.name, rule.span_name ?? '*') &&
      conditions.every(([key, pattern]) =>
        fits(asText(toPlain(withPaths(attributes, [key]).get(key))), String(pattern)),
      ),
    read(span, soFar) {
      span.attributes = withPaths(span.attributes, paths)
      return {
        ...readRule(span, rule, rule.kind ?? soFar.kind),
        kind: rule.kind,
        dialect: rule.kind === undefined ? soFar.dialect : 'custom',
      }
    },
  }
}

function fits(text: string | undefined, pattern: string): boolean {
  if (text === undefined) return false
  const [head = '', ...pieces] = pattern.split('*')
  const tail = pieces.pop()
  if (tail === undefined) return text === pattern
  let at = head.length
  for (const piece of pieces) {
    const found = text.indexOf(piece, at)
    if (found < 0) return false
    at = found + piece.length
  }
  return text.startsWith(head) && text.endsWith(tail) && at <= text.length - tail.length
}

function readRule(span: SpanView, { attributes }: Rule, kind: Kind | undefined): Reading {
  const key = (piece: keyof Rule['attributes']) => attributes[piece] ?? ''
  const error = span.value(key('error'))
  const state = span.json(key('state'))
  return {
    ...readExchange(span, kind, key('input'), key('output')),
    conversationId: span.name(key('conversation_id')),
    agentName: span.name(key('agent_name')),
    provider: span.name(key('provider')),
    model: span.name(key('model')),
    instructions: span.content(key('instructions')),
    toolName: span.name(key('tool_name')),
    callId: span.name(key('tool_call_id')),
    error: failureIf(Boolean(error) && error !== 'false', typeof error === 'string' ? error : undefined),
    contextWindow: span.count(key('context_window')),
    costUsd: span.number(key('cost_usd')),
    state: isObject(state) ? { value: state, partial: false } : undefined,
    usage: inclusiveUsage({
      inputTokens: span.count(key('input_tokens')),
      outputTokens: span.count(key('output_tokens')),
      cacheReadTokens: span.count(key('cache_read_tokens')),
      cacheWriteTokens: span.count(key('cache_write_tokens')),
    }),
  }
}

function readExchange(span: SpanView, kind: Kind | undefined, inputKey: string, outputKey: string): Reading {
  if (kind === 'tool') return { arguments: span.content(inputKey), result: span.content(outputKey) }
  if (kind === 'retrieval') return { query: span.content(inputKey), documents: readDocuments(span.json(outputKey)) }
  if (kind !== 'model' && kind !== 'agent') return {}
  const messages = (key: string) => span.value(key) ?? span.flatMessages(key)
  return { input: span.toMessages(messages(inputKey), 'user'), ...span.toAnswer(messages(outputKey)) }
}
