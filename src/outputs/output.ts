import type { Finding, FindingChange } from '../findings/finding.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import type { ExportResponse } from '../otlp/replies.ts'
import type { Batch, Span } from '../otlp/types.ts'
import type { Receipt } from '../support/receipts.ts'

export interface TraceUpdate {
  readonly summary: TraceSummary
  /** What it had used when it was last published. */
  readonly previous: Pick<TraceSummary, 'input_tokens' | 'output_tokens' | 'cost_usd'> | undefined
  /** The trace's active findings. */
  readonly findings: readonly Finding[]
}

/** What the checks have concluded since the last publication. */
export interface Publication {
  readonly changes: readonly FindingChange[]
  readonly traces: readonly TraceUpdate[]
}

/** Stored spans, on their way to the checks. */
export interface Arrival {
  readonly spans: readonly Span[]
  readonly receipt: Receipt
}

/** Anything that passes spans or findings on. A hook that uses storage must outlast an outage. */
export interface Output {
  open?(): Promise<void>
  /** A sender's own metrics, as an ExportMetricsServiceRequest. The sender gets the answer. */
  onMetrics?(request: Uint8Array): Promise<ExportResponse>
  /** Records that were just stored. The export is acknowledged after this, and refused if it rejects. */
  onStored?(batch: Batch): Promise<void>
  /** Spans that are about to be checked. `mayRepeat` marks those that may have been passed in before. */
  onArrival?(arrivals: readonly Arrival[], mayRepeat: (span: Span) => boolean): Promise<void>
  /** Before findings are stored. What is queued here is queued again if a crash comes between, and is never lost. */
  beforeStoring?(publication: Publication): Promise<void>
  /** Whether `queueAlerts` could have anything to say of a change. */
  mayAlert?(change: FindingChange): boolean
  /** Queues alerts for findings that are stored. After a crash it may be given the same changes again. */
  queueAlerts?(changes: readonly FindingChange[]): Promise<void>
  /**
   * Once findings and their summaries can be queried. Those whose alerts were queued after `queuedUntil`, by
   * `performance.now()`, come in a later call.
   */
  onPublished?(publication: Publication, queuedUntil: number): void
  /** Spans whose text checks are done and published. */
  onChecked?(spans: readonly Span[]): void
  /** Traces that were erased from storage, each with the ids of the spans that have been stored since. */
  onErased?(traces: ReadonlyMap<string, ReadonlySet<string>>): void
  /** Takes over what another process, which has gone, had not delivered. */
  adopt?(node: string): Promise<void>
  /** Delivers what can be delivered now, for a clean stop. */
  drain?(): Promise<void>
  close?(): Promise<void> | void
}
