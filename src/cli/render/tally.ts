import type { Severity } from '../../detectors/incident.ts'
import { SEVERITIES } from '../../detectors/incident.ts'
import type { Finding } from '../../findings/finding.ts'
import { NOTHING_TO_CHECK, type TraceSummary } from '../../findings/trace-summary.ts'
import { formatCount, plural } from '../../support/text.ts'
import { colors, safe, terminalWidth, wrap } from '../terminal.ts'
import { paintSeverity } from './finding.ts'

const MAX_REASONS = 12
const GAP_STATUSES = new Set(['partial', 'no_data', 'no_model', 'error'])

/** The closing lines of a report: what was found, and what could not be checked. */
export class Tally {
  traces = 0
  readonly findings: Record<Severity, number> = { info: 0, warning: 0, critical: 0 }
  private spans = 0
  /** For each reason, the detectors that gave it and the traces that it was given for. */
  private readonly gaps = new Map<string, { detectors: Set<string>; traces: number }>()
  private readonly idle = new Map<string, number>()

  /** A `count` of -1 takes it back, here and in `addTrace`. */
  addFinding({ severity }: Finding, count = 1): void {
    this.findings[severity] += count
  }

  addTrace({ spans, checks, check_notes: notes }: TraceSummary, count = 1): void {
    this.traces += count
    this.spans += count * spans
    const reasons = new Set<string>()
    for (const [detector, status] of Object.entries(checks)) {
      const reason = notes[detector]
      if (!GAP_STATUSES.has(status) || reason === undefined) continue
      if (reason.startsWith(NOTHING_TO_CHECK)) {
        this.idle.set(detector, (this.idle.get(detector) ?? 0) + count)
        continue
      }
      const gap = this.gaps.get(reason) ?? { detectors: new Set(), traces: 0 }
      this.gaps.set(reason, gap)
      gap.detectors.add(detector)
      if (!reasons.has(reason)) gap.traces += count
      reasons.add(reason)
    }
  }

  render(): string[] {
    const counts = [...SEVERITIES]
      .reverse()
      .filter((severity) => this.findings[severity] > 0)
      .map((severity) => paintSeverity(severity, `${formatCount(this.findings[severity])} ${severity}`))
    const found = counts.join(', ') || colors.green('no findings')
    return [`${plural(this.traces, 'trace')}, ${plural(this.spans, 'span')}: ${found}`, ...this.renderGaps()]
  }

  private renderGaps(): string[] {
    const gaps = [...this.gaps].filter(([, { traces }]) => traces > 0).sort(([, a], [, b]) => b.traces - a.traces)
    const lines = gaps
      .slice(0, MAX_REASONS)
      .map(
        ([why, gap]) =>
          `Not fully checked by ${[...gap.detectors].join(', ')} (${plural(gap.traces, 'trace')}): ${why}`,
      )
    if (gaps.length > MAX_REASONS)
      lines.push(`${plural(gaps.length - MAX_REASONS, 'more reason')}: see --format jsonl.`)
    const idle = [...this.idle].filter(([, traces]) => traces === this.traces).map(([detector]) => detector)
    if (idle.length > 0) lines.push(`Nothing to check for: ${idle.join(', ')}.`)
    return lines.flatMap((line) =>
      wrap(safe(line), terminalWidth() - 2).map((part, i) => colors.dim(i ? `  ${part}` : part)),
    )
  }
}
