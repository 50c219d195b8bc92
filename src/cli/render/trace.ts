import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { Operation } from '../../dialects/operation.ts'
import type { Finding } from '../../findings/finding.ts'
import { quotesOf } from '../../findings/quotes.ts'
import type { Story } from '../../findings/stories.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { outermost } from '../../history/order.ts'
import type { StoredTrace } from '../../store/reading/trace.ts'
import { MultiMap } from '../../support/multi-map.ts'
import { excerpt, formatCount, formatUsd, plural } from '../../support/text.ts'
import { toMs } from '../../support/time.ts'
import { colors, safe, terminalWidth } from '../terminal.ts'
import { indented, labelled, renderFinding, renderStory } from './finding.ts'

const MAX_INDENT = 12
const MIN_DETAIL_WIDTH = 30
const EVIDENCE_LENGTH = 400

export function renderTrace(
  traceId: string,
  { summary, findings, operations }: StoredTrace,
  stories: readonly Story[],
): string[] {
  const lines = [colors.bold(`trace ${traceId}`), ...(summary ? renderTotals(summary) : []), '']
  if (findings.length > 1) lines.push(...stories.flatMap(renderStory), '')
  const findingsAt = new MultiMap<string, Finding>()
  for (const finding of findings) findingsAt.add(finding.trace_id === traceId ? finding.span_id : '', finding)
  const repeats = new Set(
    findings.flatMap(({ evidence }) => (Array.isArray(evidence.span_ids) ? evidence.span_ids : [])),
  )
  const startNs = operations.reduce<Operation | undefined>(outermost, undefined)?.startNs ?? 0n
  for (const { operation, depth } of inTreeOrder(operations)) {
    lines.push(renderSpan(operation, depth, startNs, repeats.has(operation.spanId)))
    for (const finding of findingsAt.get(operation.spanId)) lines.push(...renderWithEvidence(finding))
  }
  for (const finding of findingsAt.get('')) lines.push(...renderWithEvidence(finding))
  return [...lines, ...(summary ? ['', ...renderChecks(summary)] : [])]
}

function renderTotals(summary: TraceSummary): string[] {
  const { service, agent, conversation_id: conversation, input_tokens: input, output_tokens: output } = summary
  const who = [
    [service, agent].filter(Boolean).join(' › '),
    summary.start_time,
    conversation && `conversation ${conversation}`,
  ]
  const totals = [
    plural(summary.spans, 'span'),
    plural(summary.llm_calls, 'model call'),
    plural(summary.tool_calls, 'tool call'),
    input === null
      ? 'tokens unknown'
      : `${formatCount(input)} tokens in, ${output === null ? 'unknown' : formatCount(output)} out`,
    summary.cost_usd === null ? 'cost unknown' : formatUsd(summary.cost_usd),
    !summary.ended && 'no root span yet',
  ]
  return [safe(who.filter(Boolean).join('   ')), totals.filter(Boolean).join(', ')]
}

/** Depth first, by start. Spans in a parent cycle, which no root leads to, come last. */
function* inTreeOrder(operations: readonly Operation[]): Generator<{ operation: Operation; depth: number }> {
  const latestFirst = [...operations].sort((a, b) => Number(b.startNs - a.startNs) || Number(a.endNs - b.endNs))
  const unseen = new Set(operations.map(({ spanId }) => spanId))
  const children = new MultiMap<string, Operation>()
  for (const operation of latestFirst)
    children.add(unseen.has(operation.parentSpanId) ? operation.parentSpanId : '', operation)
  const waiting = [...latestFirst, ...children.get('')].map((operation) => ({ operation, depth: 0 }))
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    if (!unseen.delete(next.operation.spanId)) continue
    yield next
    for (const operation of children.get(next.operation.spanId)) waiting.push({ operation, depth: next.depth + 1 })
  }
}

function renderSpan(operation: Operation, depth: number, traceStartNs: bigint, isRepeat: boolean): string {
  const time = `${(toMs(operation.startNs - traceStartNs) / 1000).toFixed(1)}s`.padStart(8)
  const name = '  '.repeat(Math.min(depth, MAX_INDENT)) + safe(excerpt(operation.name, 60))
  const room = Math.max(MIN_DETAIL_WIDTH, terminalWidth() - time.length - name.length - 6)
  const { error } = operation
  const failure = error && `failed: ${error.message ?? error.type ?? 'no cause given'}`
  const detail = safe(excerpt([detailOf(operation, room), failure].filter(Boolean).join('  '), room))
  return `${colors.dim(time)} ${isRepeat ? colors.yellow('↻') : ' '} ${name}  ${(error ? colors.red : colors.dim)(detail)}`.trimEnd()
}

function detailOf(operation: Operation, room: number): string {
  if (operation.kind === 'tool') {
    const given = excerpt(operation.arguments ?? '', Math.floor(room / 2))
    return operation.result === undefined ? given : `${given} → ${operation.result}`
  }
  if (operation.kind === 'retrieval')
    return `${operation.query ?? ''}${operation.documents ? ` → ${plural(operation.documents.length, 'document')}` : ''}`
  if (operation.kind !== 'model') return ''
  const { usage, output } = operation
  const tokens = usage?.inputTokens === undefined ? '' : `${formatCount(usage.inputTokens)} in`
  const calls = partsOf(output, 'tool_call').map(({ name }) => name)
  return [tokens, calls.length > 0 ? `calls ${calls.join(', ')}` : textOf(output)].filter(Boolean).join('  ')
}

function renderWithEvidence(finding: Finding): string[] {
  const quotes = quotesOf(finding.evidence)
  const isListed = (key: string): boolean =>
    key !== 'type' && key !== 'span_ids' && !quotes.some((quote) => quote.key === key)
  const fields = Object.entries(finding.evidence)
    .filter(([key]) => isListed(key))
    .map(([label, value]) => ({ label, text: typeof value === 'string' ? value : JSON.stringify(value) }))
  const evidence = [...quotes, ...fields].flatMap(({ label, text }) =>
    indented(`${label}: ${excerpt(text, EVIDENCE_LENGTH)}`),
  )
  return ['', ...renderFinding(finding), ...evidence.map(colors.cyan), '']
}

function renderChecks({ checks, check_notes: notes }: TraceSummary): string[] {
  const checked = Object.keys(checks).filter((detector) => checks[detector] === 'checked')
  const others = Object.entries(checks).filter(([, status]) => status !== 'checked')
  return [
    ...(checked.length > 0 ? [labelled('checked', safe(checked.join(', ')), colors.green)] : []),
    ...others.map(([detector, status]) => labelled(status, safe(`${detector}: ${notes[detector] ?? ''}`))),
  ]
}
