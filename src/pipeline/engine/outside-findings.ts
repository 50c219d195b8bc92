import type { Finding } from '../../findings/finding.ts'
import type { TraceState } from './trace-state.ts'

/**
 * The published findings that a run's own checks cannot make, since they need the clock or other runs, and that its
 * spans have not disproved. A stall is disproved by any further span.
 */
export function standingOutsideFindings(trace: TraceState): Finding[] {
  return [...trace.findings.values()].filter((finding) => {
    if (finding.status !== 'active') return false
    if (finding.detector === 'runaway' && finding.kind === 'stalled')
      return finding.evidence.spans === trace.history.size
    return finding.detector === 'convergence' && finding.evidence.over === 'service'
  })
}
