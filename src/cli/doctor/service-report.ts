import { contentSwitchOf, recordsAnswers } from '../../dialects/content-switch.ts'
import type { Gap, ModelOperation, Operation, Part, ToolOperation } from '../../dialects/operation.ts'
import type { CheckStatus, TraceSummary } from '../../findings/trace-summary.ts'
import { formatCount, plural } from '../../support/text.ts'
import type { Status, Verdict } from './verdict.ts'

const GAP_ADVICE: Partial<Record<Gap, string>> = {
  truncated: 'had content cut short. Raise or unset OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT in the application.',
  attributes_dropped:
    'lost attributes or events to a limit. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT and OTEL_SPAN_EVENT_COUNT_LIMIT ' +
    'in the application, to 10000 for example.',
  wrong_type: 'had an attribute of the wrong type, such as a token count that is no number. It was passed over.',
}

const STATUS_OF_CHECK: Record<CheckStatus, Status> = {
  checked: 'ok',
  partial: 'warning',
  pending: 'warning',
  no_data: 'none',
  no_model: 'warning',
  disabled: 'none',
  error: 'failed',
}

/** The order in which one trace's outcome speaks for a detector. */
const MOST_TELLING: readonly CheckStatus[] = ['error', 'no_model', 'partial', 'pending', 'no_data', 'disabled']

interface DetectorRecord {
  checked: number
  readonly notes: Map<CheckStatus, string>
}

/** What one service's spans hold and lack, and what the detectors could do with them. */
export class ServiceReport {
  private spans = 0
  private traces = 0
  private readonly calls = new Counts<'model' | 'tool'>()
  private readonly dialects = new Set<string>()
  private readonly withoutContent = new Counts<string>()
  private readonly gaps = new Counts<Gap>()
  private withoutUsage = 0
  private readonly detectors = new Map<string, DetectorRecord>()

  addOperation(operation: Operation): void {
    this.spans++
    if (operation.dialect !== undefined) this.dialects.add(operation.dialect)
    if (operation.kind === 'other') return
    for (const gap of operation.gaps ?? []) this.gaps.add(gap)
    if (operation.kind !== 'model' && operation.kind !== 'tool') return
    this.calls.add(operation.kind)
    if (operation.error) return
    if (lacksContent(operation)) this.withoutContent.add(operation.dialect ?? '')
    if (operation.kind === 'model' && operation.usage?.inputTokens === undefined) this.withoutUsage++
  }

  addTrace({ checks, check_notes: notes }: TraceSummary): void {
    this.traces++
    for (const [name, status] of Object.entries(checks)) {
      const record = this.detectors.get(name) ?? { checked: 0, notes: new Map() }
      this.detectors.set(name, record)
      if (status === 'checked') record.checked++
      else if (!record.notes.has(status)) record.notes.set(status, notes[name] ?? '')
    }
  }

  verdicts(): Verdict[] {
    if (this.traces === 0) {
      const text = `No model or tool calls among ${plural(this.spans, 'span')}. If it makes any, instrument its framework, or name its attributes under mapping.rules in the config.`
      return [{ status: 'none', subject: 'dialect', text }]
    }
    const detectors = [...this.detectors].map(([name, record]) => this.detectorVerdict(name, record))
    return [this.dialectVerdict(), ...this.contentVerdicts(), ...this.lossVerdicts(), ...detectors]
  }

  private dialectVerdict(): Verdict {
    const seen = `${plural(this.calls.of('model'), 'model call')} and ${plural(this.calls.of('tool'), 'tool span')}`
    const names = [...this.dialects].sort().join(', ') || 'spanwatch.* attributes only'
    return { status: 'ok', subject: 'dialect', text: `${names}: ${seen} in ${plural(this.traces, 'trace')}` }
  }

  private contentVerdicts(): Verdict[] {
    const subject = 'content'
    const total = this.calls.of('model') + this.calls.of('tool')
    if (total === 0) return []
    if (this.withoutContent.size === 0) return [{ status: 'ok', subject, text: 'It is captured.' }]
    return [...this.withoutContent].map(([dialect, count]) => ({
      status: 'warning',
      subject,
      text: `It is missing from ${formatCount(count)} of ${plural(total, 'call')}: ${contentSwitchOf(dialect)}.`,
    }))
  }

  private lossVerdicts(): Verdict[] {
    const verdicts = [...this.gaps].flatMap(([gap, count]): Verdict[] =>
      GAP_ADVICE[gap]
        ? [{ status: 'warning', subject: 'attributes', text: `${plural(count, 'span')} ${GAP_ADVICE[gap]}` }]
        : [],
    )
    if (this.withoutUsage === 0) return verdicts
    const text = `No token counts came with ${plural(this.withoutUsage, 'model call')}. Where OpenAI's API is streamed, set stream_options.include_usage.`
    return [...verdicts, { status: 'warning', subject: 'usage', text }]
  }

  private detectorVerdict(subject: string, { checked, notes }: DetectorRecord): Verdict {
    const worst = MOST_TELLING.find((status) => notes.has(status))
    if (worst === undefined) return { status: 'ok', subject, text: 'It can run.' }
    const share = checked > 0 ? `It ran in full on ${formatCount(checked)} of ${plural(this.traces, 'trace')}. ` : ''
    const status = STATUS_OF_CHECK[worst]
    return { status: status === 'none' && checked > 0 ? 'ok' : status, subject, text: share + notes.get(worst) }
  }
}

function lacksContent(call: ModelOperation | ToolOperation): boolean {
  if (call.kind === 'tool') return call.result === undefined
  const saysSomething = (part: Part) => part.type !== 'tool_call' || part.arguments !== undefined
  return recordsAnswers(call.dialect) && !call.output?.some((message) => message.parts.some(saysSomething))
}

class Counts<Key> extends Map<Key, number> {
  add(key: Key): void {
    this.set(key, this.of(key) + 1)
  }

  of(key: Key): number {
    return this.get(key) ?? 0
  }
}
