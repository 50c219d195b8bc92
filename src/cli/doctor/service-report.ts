import { usageSwitchOf } from '../../dialects/content-switch.ts'
import type { Gap, Operation } from '../../dialects/operation.ts'
import type { CheckStatus, TraceSummary } from '../../findings/trace-summary.ts'
import type { Step } from '../../history/step.ts'
import { formatCount, plural } from '../../support/text.ts'
import { ContentReport, isCall } from './content.ts'
import { Counts } from './counts.ts'
import type { Diagnosis, Status } from './diagnosis.ts'
import { Pairing } from './pairing.ts'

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
  private readonly content = new ContentReport()
  private readonly pairing = new Pairing()
  private readonly gaps = new Counts<Gap>()
  private readonly withoutUsage = new Counts<string>()
  private readonly detectors = new Map<string, DetectorRecord>()

  /** Takes this service's part of a run: its spans, and each of its agents' steps. */
  addRun(operations: readonly Operation[], histories: readonly (readonly Step[])[]): void {
    for (const operation of operations) this.addOperation(operation)
    this.content.add(operations, histories.flat())
    for (const steps of histories) this.pairing.add(steps)
  }

  private addOperation(operation: Operation): void {
    this.spans++
    if (operation.dialect !== undefined) this.dialects.add(operation.dialect)
    if (operation.kind === 'other') return
    for (const gap of operation.gaps ?? []) this.gaps.add(gap)
    if (!isCall(operation)) return
    this.calls.add(operation.kind)
    if (operation.error) return
    if (operation.kind === 'model' && operation.usage?.inputTokens === undefined)
      this.withoutUsage.add(usageSwitchOf(operation.dialect))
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

  diagnoses(): Diagnosis[] {
    if (this.traces === 0) {
      const text = `No model or tool calls among ${plural(this.spans, 'span')}. If it makes any, instrument its framework, or name its attributes under mapping.rules in the config.`
      return [{ status: 'none', subject: 'dialect', text }]
    }
    const detectors = [...this.detectors].map(([name, record]) => this.detectorDiagnosis(name, record))
    return [
      this.dialectDiagnosis(),
      ...this.content.diagnoses(),
      ...this.pairing.diagnoses(),
      ...this.lossDiagnoses(),
      ...detectors,
    ]
  }

  private dialectDiagnosis(): Diagnosis {
    const seen = `${plural(this.calls.of('model'), 'model call')} and ${plural(this.calls.of('tool'), 'tool span')}`
    const names = [...this.dialects].sort().join(', ') || 'spanwatch.* attributes only'
    return { status: 'ok', subject: 'dialect', text: `${names}: ${seen} in ${plural(this.traces, 'trace')}` }
  }

  private lossDiagnoses(): Diagnosis[] {
    const diagnoses = [...this.gaps].flatMap(([gap, count]): Diagnosis[] =>
      GAP_ADVICE[gap]
        ? [{ status: 'warning', subject: 'attributes', text: `${plural(count, 'span')} ${GAP_ADVICE[gap]}` }]
        : [],
    )
    for (const [advice, count] of this.withoutUsage) {
      diagnoses.push({
        status: 'warning',
        subject: 'usage',
        text: `No token counts came with ${plural(count, 'model call')}. ${advice}`,
      })
    }
    return diagnoses
  }

  private detectorDiagnosis(subject: string, { checked, notes }: DetectorRecord): Diagnosis {
    const worst = MOST_TELLING.find((status) => notes.has(status))
    if (worst === undefined) return { status: 'ok', subject, text: 'It can run.' }
    const share = checked > 0 ? `It ran in full on ${formatCount(checked)} of ${plural(this.traces, 'trace')}. ` : ''
    const status = STATUS_OF_CHECK[worst]
    return { status: status === 'none' && checked > 0 ? 'ok' : status, subject, text: share + notes.get(worst) }
  }
}
