import type { Finding } from '../findings/finding.ts'
import { TraceHistory } from '../history/trace-history.ts'
import { CallLog } from './call-log.ts'
import type { EngineServices } from './check-runner.ts'
import { Outline } from './outline.ts'

/** All that is held of one trace. It moves whole when the trace turns out to be part of a conversation. */
export class TraceState {
  readonly history: TraceHistory
  readonly outline: Outline
  readonly calls: CallLog
  /** What has been published, in every status. */
  readonly findings = new Map<string, Finding>()
  /** The published findings that are known to come from text checks, which disprove one as soon as they stop reporting it. */
  readonly textFindingIds = new Set<string>()
  logCount = 0
  /** Rises with every change. A report covers the changes up to `checkedVersion`. */
  version = 0
  checkedVersion = 0

  constructor(
    readonly traceId: string,
    services: EngineServices,
  ) {
    this.history = new TraceHistory(traceId, services.catalog)
    this.outline = new Outline(this.history, services)
    this.calls = new CallLog(this.history)
  }
}
