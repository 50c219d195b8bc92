import type { AttributeValue } from '../otlp/types.ts'
import { asName, asNumber, unwrapJson } from '../support/json/values.ts'
import type { Signals } from './operation.ts'
import { toPlain } from './plain-value.ts'
import type { SpanView } from './span-view.ts'

const METRIC_PREFIX = 'spanwatch.metric.'
const BUDGET = 'spanwatch.budget_usd'
/** Dollars as people write them: `$0.01`, `1,500 USD`. A comma that may be a decimal mark is left in, and refused. */
const DRESS_OF_DOLLARS = /^\s*(?:US\$|\$|USD)|(?:\$|USD)\s*$|(?<=[1-9]\d{0,2}),(?=\d{3}(?!\d))/gi
/** Whatever walks a state calls itself for each level. */
const MAX_STATE_DEPTH = 100
/** OpenInference's scores, such as `trace.evaluations.0.evaluation.score`. */
const SCORE_KEY = /^(?:trace\.|session\.)?(?:evaluations\.\d+\.evaluation|annotations\.\d+\.annotation)\.(?=score$)/

/** The `spanwatch.*` attributes and evaluation scores. `frameworkState` stands in where the span sets no state. */
export function readSignals(span: SpanView, frameworkState: Signals['state']): Signals | undefined {
  const resource = span.span.resource.attributes
  const state = span.json('spanwatch.state')
  const signals: Signals = {
    state: withinDepth(typeof state === 'object' ? { value: state, partial: false } : frameworkState, span),
    metrics: readMetrics(span),
    driftScore: span.number('spanwatch.drift_score'),
    budgetUsd: readBudget(span.attributes.get(BUDGET), span) ?? readBudget(resource.get(BUDGET), span),
    allowedActions: readNames(
      span.attributes.get('spanwatch.allowed_actions') ?? resource.get('spanwatch.allowed_actions'),
    ),
  }
  return Object.values(signals).some((signal) => signal !== undefined) ? signals : undefined
}

function readBudget(value: AttributeValue | undefined, span: SpanView): number | undefined {
  const usd = asNumber(typeof value === 'string' ? value.replace(DRESS_OF_DOLLARS, '') : value)
  if (usd === undefined && value !== undefined) span.gaps.add('wrong_type')
  return usd
}

function withinDepth(state: Signals['state'], span: SpanView): Signals['state'] {
  if (!isDeeper(state?.value, MAX_STATE_DEPTH)) return state
  span.gaps.add('wrong_type')
  return undefined
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1))
}

function readMetrics(span: SpanView): Map<string, number> | undefined {
  const metrics = new Map<string, number>()
  const add = (name: string | undefined, value: number | undefined) => {
    if (name && value !== undefined) metrics.set(name, value)
  }
  add(span.name('gen_ai.evaluation.name'), span.number('gen_ai.evaluation.score.value'))
  for (const { name, fields } of span.events) {
    if (name !== 'gen_ai.evaluation.result') continue
    add(asName(fields['gen_ai.evaluation.name']), asNumber(fields['gen_ai.evaluation.score.value']))
  }
  for (const key of span.attributes.keys()) {
    const score = SCORE_KEY.exec(key)?.[0]
    if (score) add(span.name(`${score}name`), span.number(key))
    if (!key.startsWith(METRIC_PREFIX)) continue
    // A loss that has become NaN or infinite is news, and no fault of the span.
    const value = span.attributes.get(key)
    add(key.slice(METRIC_PREFIX.length), typeof value === 'number' ? value : span.number(key))
  }
  return metrics.size > 0 ? metrics : undefined
}

/** A list, its JSON, or names between commas, since baggage and environment variables hold only text. */
function readNames(attribute: AttributeValue | undefined): string[] | undefined {
  const value = unwrapJson(toPlain(attribute))
  const list = typeof value === 'string' && value.trim() !== '' ? value.split(',') : value
  return Array.isArray(list) ? list.flatMap((item) => asName(item)?.trim() || []) : undefined
}
