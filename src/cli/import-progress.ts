import type { RunResult } from '../offline/analyze/index.ts'
import type { RecordCounts } from '../offline/import/store-new.ts'
import type { Logger } from '../support/log.ts'
import { formatCount, plural } from '../support/text.ts'
import { Tally } from './render/tally.ts'
import { showStatus } from './terminal.ts'

type Checked = Pick<RunResult, 'findings' | 'traces'>

const LOG_INTERVAL_MS = 10_000

/** Counts what an import has done, and shows it: on a line of its own in a terminal, and now and then in a log. */
export class ImportProgress {
  readonly records = { spans: 0, logs: 0, known: 0 }
  readonly tally = new Tally()
  /** The share of a table's rows that is done. */
  share: number | undefined
  private loggedAt = performance.now()

  constructor(private readonly logger: Logger) {}

  readonly onStored = (counts: RecordCounts): void => {
    for (const name of ['spans', 'logs', 'known'] as const) this.records[name] += counts[name]
    this.show()
  }

  readonly onChecked = (result: Checked): void => {
    this.count(result, 1)
    this.show()
  }

  readonly onOutdated = (result: Checked): void => this.count(result, -1)

  get stored(): string {
    const { spans, logs, known } = this.records
    const skipped = known > 0 ? `, and skipped ${formatCount(known)} stored before` : ''
    return `Stored ${plural(spans, 'span')}${logs > 0 ? ` and ${plural(logs, 'log record')}` : ''}${skipped}.`
  }

  get line(): string {
    return `${this.stored} Checked ${plural(this.tally.traces, 'trace')}.`
  }

  private count({ findings, traces }: Checked, times: 1 | -1): void {
    for (const finding of findings) this.tally.addFinding(finding, times)
    for (const trace of traces) this.tally.addTrace(trace, times)
  }

  private show(): void {
    const line = this.share === undefined ? this.line : `${Math.floor(100 * this.share)}%  ${this.line}`
    showStatus(line)
    if (process.stderr.isTTY || performance.now() - this.loggedAt < LOG_INTERVAL_MS) return
    this.loggedAt = performance.now()
    this.logger.info(line)
  }
}
