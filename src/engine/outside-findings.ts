import type { Finding } from '../findings/finding.ts'
import type { TraceState } from './trace-state.ts'

function isStall({ detector, kind }: Finding): boolean {
  return detector === 'runaway' && kind === 'stalled'
}

/** Whether a run's own checks cannot make this finding, since it needs the clock or other runs. */
export function isOutsideFinding(finding: Finding): boolean {
  return isStall(finding) || (finding.detector === 'convergence' && finding.evidence.over === 'service')
}

/** Those of a trace's that its spans have not disproved. A stall is disproved by any further span. */
export function standingOutsideFindings(trace: TraceState): Finding[] {
  return [...trace.findings.values()].filter(
    (finding) =>
      finding.status === 'active' &&
      (isStall(finding) ? finding.evidence.spans === trace.history.size : isOutsideFinding(finding)),
  )
}
