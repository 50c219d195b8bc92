import { isDeepStrictEqual } from 'node:util'
import { lineageOf } from '../../src/findings/announce.ts'
import type { Finding } from '../../src/findings/finding.ts'
import { ATTRIBUTES, EVENTS } from '../../src/otlp/semconv.generated.ts'
import type { Span } from '../../src/otlp/types.ts'
import type { Store } from '../../src/store/index.ts'
import { analyzeSpans, noModels, realModels } from '../support/analyze.ts'
import { isIncidentSpan } from '../support/backend.ts'
import { settled } from '../support/runs.ts'
import { keyOf } from './ledger.ts'
import type { Rig } from './rig.ts'
import { isPoison } from './servers.ts'

const EXAMPLES = 3

export interface Verdict {
  readonly counts: Record<string, number>
  /** Empty if every promise was kept. */
  readonly problems: string[]
}

function withoutAdditions(span: Span): Span {
  const attributes = new Map(
    [...span.attributes].filter(([key]) => key !== ATTRIBUTES.flagged && !key.startsWith('spanwatch.trace.')),
  )
  return { ...span, attributes, events: span.events.filter(({ name }) => name !== EVENTS.finding) }
}

/** Each id whose values differ, with the fields in which they do. */
function differences(actual: Map<string, object>, expected: Map<string, object>): string[] {
  return [...new Set([...actual.keys(), ...expected.keys()])].flatMap((id) => {
    const [ours, theirs] = [actual.get(id), expected.get(id)]
    if (!ours || !theirs) return `${ours ? 'only serve' : 'only analyze'} has ${JSON.stringify(ours ?? theirs)}`
    const fields = Object.entries(theirs).filter(([key, value]) => !isDeepStrictEqual(Reflect.get(ours, key), value))
    const shown = fields.map(([key, value]) => `${key} ${JSON.stringify([Reflect.get(ours, key), value])}`)
    return shown.length > 0 ? `${id}: ${shown.join(', ')}` : []
  })
}

/** Compares storage and the destination with the ledger, the findings with those of `analyze`, and the alerts with them. */
export async function verify(store: Store, { ledger, destination, listener, options }: Rig): Promise<Verdict> {
  const problems = [...ledger.problems]
  const expectNone = (what: string, found: readonly string[]): void => {
    if (found.length > 0) problems.push(`${found.length} ${what}: ${found.slice(0, EXAMPLES).join('; ')}`)
  }

  const rows = await store.select<Span>('SELECT TraceId AS traceId, SpanId AS spanId FROM otel_traces')
  const keys = rows.map(keyOf).sort()
  const { spans } = await store.records.readTraces(rows.map(({ traceId }) => traceId))
  const stored = new Map(spans.map((span) => [keyOf(span), span]))
  expectNone(
    'acknowledged spans lost',
    [...ledger.acknowledged].filter((key) => !stored.has(key)),
  )
  expectNone(
    'spans doubled',
    keys.filter((key, index) => key === keys[index - 1]),
  )
  expectNone(
    'spans altered',
    keys.filter((key) => !isDeepStrictEqual(stored.get(key), ledger.sent.get(key))),
  )

  const forwarded = new Map([...destination.keys].map((key) => [key, [...destination.copies.get(key)]]))
  const isFaithful = (key: string, copy: Span) =>
    copy.name === EVENTS.finding ||
    isIncidentSpan(copy) ||
    isDeepStrictEqual(withoutAdditions(copy), ledger.sent.get(key))
  const keysWhere = (test: (key: string, copies: Span[]) => boolean) =>
    [...forwarded].flatMap(([key, copies]) => (test(key, copies) ? key : []))
  expectNone(
    'spans not forwarded',
    keys.filter((key) => !forwarded.has(key) && !isPoison(stored.get(key))),
  )
  const setAside = await store.select<Span & { stage: string; reason: string }>(
    'SELECT stage, trace_id AS traceId, item_id AS spanId, reason FROM set_aside',
  )
  const givenUp = new Set(setAside.map(keyOf))
  const poison = keys.filter((key) => isPoison(stored.get(key)))
  expectNone(
    'poison spans not set aside',
    poison.filter((key) => !givenUp.has(key)),
  )
  expectNone(
    'sound items set aside',
    setAside.flatMap((item) => (isPoison(stored.get(keyOf(item))) ? [] : JSON.stringify(item))),
  )
  expectNone(
    'spans forwarded altered',
    keysWhere((key, copies) => !copies.every((copy) => isFaithful(key, copy))),
  )
  expectNone(
    'spans whose copies differ',
    keysWhere((_, all) => !all.every((copy) => isDeepStrictEqual(copy, all[0]))),
  )

  const analyzed = await analyzeSpans(spans, { models: options.models ? realModels : noModels })
  const all = await store.findings.list({ status: 'any', limit: Number.MAX_SAFE_INTEGER })
  const active = all.filter(({ status }) => status === 'active')
  const byId = (findings) => new Map<string, object>(findings.map((finding) => [finding.id, settled(finding)]))
  // A stall needs the clock, so `analyze` cannot find one.
  const ofSpansAlone = active.filter((finding) => finding.kind !== 'stalled')
  expectNone('findings differ', differences(byId(ofSpansAlone), byId(analyzed.findings)))
  const stalled = new Set(active.filter(({ kind }) => kind === 'stalled').map(({ trace_id }) => trace_id))
  const byTrace = (traces) =>
    new Map<string, object>(traces.flatMap((trace) => (stalled.has(trace.trace_id) ? [] : [[trace.trace_id, trace]])))
  const summaries = await store.traces.list({ limit: Number.MAX_SAFE_INTEGER })
  expectNone('summaries differ', differences(byTrace(summaries), byTrace(analyzed.traces)))

  const events = [...forwarded.values()]
    .flatMap(([first]) => first?.events ?? [])
    .filter(({ name }) => name === EVENTS.finding)
  const announced = new Set(events.map(({ attributes }) => attributes.get(ATTRIBUTES.findingId)))
  expectNone(
    'findings not announced',
    active.flatMap(({ id }) => (announced.has(id) ? [] : id)),
  )

  const incidents = [...forwarded.values()].flatMap(([first]) => (first && isIncidentSpan(first) ? first : []))
  const shown = new Set(incidents.map(({ attributes }) => attributes.get(ATTRIBUTES.findingId)))
  expectNone(
    'incidents without a span',
    ofSpansAlone.flatMap((finding) => ([...lineageOf(finding, all)].some((id) => shown.has(id)) ? [] : finding.id)),
  )

  const alerts = [...listener.events.values()]
  const findingIds = new Set(all.map(({ id }) => id))
  expectNone(
    'alerts without a finding',
    alerts.flatMap(({ id, data }) => (findingIds.has(data.id) ? [] : id)),
  )
  // Findings that are one incident share an alert, so a run is what can be counted on to have one.
  const conversations = new Map(summaries.map(({ trace_id, conversation_id }) => [trace_id, conversation_id]))
  const runOf = ({ trace_id }: Finding): string => conversations.get(trace_id) ?? trace_id
  const runsAlerted = new Set(alerts.map(({ data }) => runOf(data)))
  const inBrief = ({ id, kind, status, severity, revision }: Finding) =>
    [id, kind, status, severity, revision].join(' ')
  expectNone(
    'warnings without an alert',
    ofSpansAlone
      .filter((finding) => finding.severity !== 'info' && !runsAlerted.has(runOf(finding)))
      .map((finding) => all.flatMap((other) => (runOf(other) === runOf(finding) ? inBrief(other) : [])).join(', ')),
  )

  const counts = {
    acknowledged: ledger.acknowledged.size,
    storedButNeverAcknowledged: keys.filter((key) => !ledger.acknowledged.has(key)).length,
    forwardedMoreThanOnce: keysWhere((_, copies) => copies.length > 1).length,
    poisonSetAside: poison.length,
    alerts: alerts.length,
    traces: summaries.length,
    findings: active.length,
    findingsWithdrawn: all.length - active.length,
    findingsAnnouncedTwice: events.length - announced.size,
  }
  return { counts, problems }
}
