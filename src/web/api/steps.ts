import type { Failure, Operation } from '../../dialects/operation.ts'
import type { Step } from '../../history/step.ts'
import { spansOf } from '../../history/step.ts'
import type { Catalog } from '../../models/types.ts'
import type { RunStep } from '../../store/reading/steps.ts'
import { excerpt, plural } from '../../support/text.ts'
import { toIsoTime, toMs } from '../../support/time.ts'

/** A step in one line. Null is unknown. */
export interface StepRow {
  readonly trace_id: string
  /** The span that began it, and then those of its tools. */
  readonly span_ids: readonly string[]
  /** Its place in its agent's history, from 1, as findings count. */
  readonly number: number
  readonly agent: string | null
  readonly inside_tool: string | null
  readonly start_time: string
  readonly duration_ms: number
  readonly kind: 'tools' | 'retrieval' | 'answer' | 'node'
  /** Its tools, or else its model or its node. */
  readonly name: string
  readonly input: string | null
  readonly output: string | null
  readonly failed: boolean
  /** Input and output together, as reported. */
  readonly tokens: number | null
  readonly context_window: number | null
  readonly cost_usd: number | null
}

export interface StepText {
  readonly role: 'user' | 'reasoning' | 'answer' | 'arguments' | 'result' | 'error' | 'query' | 'document' | 'state'
  /** The tool or document. */
  readonly name: string | null
  readonly text: string
  /** Before it was cut. */
  readonly length: number
}

const ROW_TEXT_LENGTH = 120
const MAX_TEXT_LENGTH = 50_000
const MAX_TEXTS = 200

const line = (text: string | undefined): string | null => (text === undefined ? null : excerpt(text, ROW_TEXT_LENGTH))
const causeOf = (error: Failure | undefined): string | undefined => error && (error.message || error.type || 'Failed.')

function sumKnown(values: readonly (number | undefined)[]): number | null {
  const known = values.filter((value) => value !== undefined)
  return known.length === 0 ? null : known.reduce((sum, value) => sum + value)
}

function contentOf(step: Step): Pick<StepRow, 'kind' | 'name' | 'input' | 'output'> {
  const { calls, retrieval, first } = step
  const [call] = calls
  if (call) {
    const name = excerpt(calls.map((each) => each.name).join(', '), ROW_TEXT_LENGTH)
    return { kind: 'tools', name, input: line(call.arguments), output: line(causeOf(call.error) ?? call.result) }
  }
  const found = retrieval?.documents && plural(retrieval.documents.length, 'document')
  const output = line(causeOf(first.error) ?? found ?? step.text ?? step.reasoning)
  if (retrieval) return { kind: 'retrieval', name: 'retrieval', input: line(retrieval.query), output }
  return { kind: 'answer', name: excerpt(first.model ?? first.name, ROW_TEXT_LENGTH), input: null, output }
}

export function rowOf({ step, agent, insideTool }: RunStep, catalog: Catalog): StepRow {
  const { first, model } = step
  const spans = spansOf(step)
  return {
    trace_id: first.traceId,
    span_ids: spans.map(({ spanId }) => spanId),
    number: step.index + 1,
    agent: agent ?? null,
    inside_tool: insideTool ?? null,
    start_time: toIsoTime(first.startNs),
    duration_ms: spans.reduce((longest, { endNs }) => Math.max(longest, toMs(endNs - first.startNs)), 0),
    ...contentOf(step),
    failed: first.error !== undefined || step.calls.some(({ error }) => error !== undefined),
    tokens: sumKnown([model?.usage?.inputTokens, model?.usage?.outputTokens]),
    context_window: (model && catalog.contextWindowOf(model)) ?? null,
    cost_usd: sumKnown(spans.map(({ costUsd }) => costUsd)),
  }
}

const stateOf = (operation: Operation | undefined): string | undefined => {
  const state = operation?.signals?.state
  return state && JSON.stringify(state.value)
}

/** Nodes are counted apart from steps. */
export function rowOfNode(node: Operation, index: number): StepRow {
  return {
    trace_id: node.traceId,
    span_ids: [node.spanId],
    number: index + 1,
    agent: null,
    inside_tool: null,
    start_time: toIsoTime(node.startNs),
    duration_ms: toMs(node.endNs - node.startNs),
    kind: 'node',
    name: excerpt(node.name, ROW_TEXT_LENGTH),
    input: null,
    output: line(stateOf(node)),
    failed: node.error !== undefined,
    tokens: null,
    context_window: null,
    cost_usd: null,
  }
}

function textOf(role: StepText['role'], text: string, name?: string): StepText {
  return { role, name: name ?? null, text: text.slice(0, MAX_TEXT_LENGTH).toWellFormed(), length: text.length }
}

export function textsOfNode(node: Operation): StepText[] {
  return [textOf('state', stateOf(node) ?? '')]
}

/** All that was captured of a step, in the order in which it happened. */
export function textsOf(step: Step): StepText[] {
  const texts: StepText[] = []
  const add = (role: StepText['role'], text: string | undefined, name?: string): void => {
    if (text !== undefined && texts.length < MAX_TEXTS) texts.push(textOf(role, text, name))
  }
  add('user', step.userInput)
  add('reasoning', step.reasoning)
  add('answer', step.text)
  add('query', step.retrieval?.query)
  add('error', causeOf((step.model ?? step.retrieval)?.error))
  for (const { id, content } of step.retrieval?.documents ?? []) add('document', content, id)
  for (const call of step.calls) {
    add('arguments', call.arguments, call.name)
    add('result', call.result, call.name)
    add('error', causeOf(call.error), call.name)
  }
  add('state', stateOf(spansOf(step).findLast(({ signals }) => signals?.state)))
  return texts
}
