import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Finding } from '../../src/findings/finding.ts'
import type { TraceSummary } from '../../src/findings/trace-summary.ts'
import type { Mark } from '../../src/store/index.ts'
import { digest } from '../../src/support/hash.ts'

export const traceIdOf = (name: string): string => digest(name)

export function temporaryDirectory(): string {
  return mkdtempSync(join(tmpdir(), 'spanwatch-store-'))
}

export function minute(number: number): string {
  return new Date(Date.UTC(2026, 0, 1, 0, number, 0, 123)).toISOString()
}

export function sampleFinding(id: string, trace_id: string, fields: Partial<Finding> = {}): Finding {
  const span_id = '000000000000ab01'
  return {
    id,
    revision: 1,
    status: 'active',
    superseded_by: null,
    time: minute(2),
    onset_time: minute(1),
    last_time: minute(3),
    detector: 'loop',
    kind: 'spinning',
    severity: 'warning',
    confidence: 0.96,
    message: "Same call 'search' \\ 6 times",
    advice: 'Stop it.',
    trace_id,
    span_id,
    onset_trace_id: trace_id,
    onset_span_id: span_id,
    last_trace_id: trace_id,
    last_span_id: span_id,
    conversation_id: null,
    service: 'shop',
    agent: 'support',
    subject: 'search',
    dimensions: {},
    count: 6,
    evidence: { calls: [1, 2], text: 'é😀' },
    wasted_tokens: 31_200,
    wasted_usd: 0.19,
    waste_estimated: false,
    ...fields,
  }
}

export function sampleSummary(trace_id: string, fields: Partial<TraceSummary> = {}): TraceSummary {
  return {
    trace_id,
    conversation_id: null,
    service: 'shop',
    name: null,
    agent: 'support',
    start_time: minute(1),
    end_time: minute(3),
    ended: true,
    ending: 'answered',
    first_message: 'Where is my order?',
    dimensions: {},
    spans: 3,
    logs: 0,
    llm_calls: 2,
    tool_calls: 1,
    steps: 2,
    tool_errors: 0,
    errors: 0,
    input_tokens: 52_000,
    output_tokens: null,
    cost_usd: 0.31,
    dialects: ['genai'],
    findings: 0,
    severity: null,
    checks: { loop: 'checked', grounding: 'no_data' },
    check_notes: { grounding: 'No sources.' },
    ...fields,
  }
}

export function sampleCall(trace_id: string, fields = {}) {
  const whose = { trace_id, span_id: '000000000000ab01', service: 'shop', start_time: minute(1) }
  return { ...whose, records: 1, kind: 'model', duration_ms: 5, failed: false, tools: [], ...fields }
}

export function sampleMark(finding_id: string, trace_id: string, fields: Partial<Mark> = {}): Mark {
  const about = { detector: 'loop', kind: 'spinning', service: 'shop', subject: null }
  return {
    finding_id,
    trace_id,
    verdict: 'wrong',
    mute: false,
    obeyed: false,
    text_digest: null,
    ...about,
    note: 'It polls.',
    time: minute(5),
    ...fields,
  }
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = []
  for await (const item of items) all.push(item)
  return all
}
