import type { FindingChange } from '../../findings/finding.ts'
import type { Batch } from '../../otlp/types.ts'
import type { Output, Publication, TraceUpdate } from '../output.ts'
import type { Metrics } from './metrics.ts'

const MAX_SERVICES = 100
const MAX_LABEL_LENGTH = 100

/** Counts what passes through the pipeline. */
export class Counting implements Output {
  private readonly services = new Set<string>()

  constructor(private readonly metrics: Metrics) {}

  async onStored({ spans, logs }: Batch): Promise<void> {
    this.metrics.add('spansAccepted', spans.length, {})
    this.metrics.add('logsAccepted', logs.length, {})
  }

  onPublished({ changes, traces }: Publication): void {
    for (const change of changes) this.countFinding(change)
    for (const update of traces) this.countUsage(update)
  }

  private countFinding({ finding, change, previous }: FindingChange): void {
    const { metrics } = this
    const { detector, kind, severity } = finding
    const service = this.labelFor(finding.service)
    // A finding that replaces another, or is raised again, is not counted twice.
    if (change === 'new' && !previous) metrics.add('findings', 1, { detector, kind, severity, service })
    if (change !== 'new' && change !== 'updated')
      metrics.add('findingChanges', 1, { detector, kind, severity, service, change })
    metrics.add('wasteTokens', growth(finding.wasted_tokens, previous?.wasted_tokens), { detector, service })
    metrics.add('wasteUsd', growth(finding.wasted_usd, previous?.wasted_usd), { detector, service })
  }

  private countUsage({ summary, previous }: TraceUpdate): void {
    const { metrics } = this
    if (summary.input_tokens === null && summary.output_tokens === null && summary.cost_usd === null) return
    const service = this.labelFor(summary.service)
    metrics.add('tokens', growth(summary.input_tokens, previous?.input_tokens), { service, direction: 'input' })
    metrics.add('tokens', growth(summary.output_tokens, previous?.output_tokens), { service, direction: 'output' })
    metrics.add('costUsd', growth(summary.cost_usd, previous?.cost_usd), { service })
  }

  /** Senders choose service names, so the label is bounded in number and length. */
  private labelFor(service: string): string {
    const label = service
      .slice(0, MAX_LABEL_LENGTH)
      .toWellFormed()
      .replace(/\p{Cc}/gu, ' ')
    if (this.services.size < MAX_SERVICES) this.services.add(label)
    return this.services.has(label) ? label : 'other'
  }
}

function growth(now: number | null, before: number | null | undefined): number {
  return (now ?? 0) - (before ?? 0)
}
