import type { AnyOptions, DetectorPlan } from '../../detectors/plan.ts'
import type { ServiceCheck } from '../../detectors/service-check.ts'
import type { Finding } from '../../findings/finding.ts'
import type { TraceState } from '../trace-state.ts'

/** The check in `service` scope that made this finding, if one did. A run's own checks cannot make it again. */
export function serviceCheckOf(finding: Finding, { detectors }: DetectorPlan): ServiceCheck<AnyOptions> | undefined {
  return detectors
    .find(({ name }) => name === finding.detector)
    ?.checks.filter((check) => check.scope === 'service')
    .find((check) => (check.on === 'silence' ? check.kind === finding.kind : finding.evidence.over === 'service'))
}

/** Those of a trace's that its spans have not disproved. Any further span disproves a silence. */
export function standingServiceFindings(trace: TraceState, plan: DetectorPlan): Finding[] {
  return [...trace.findings.values()].filter((finding) => {
    const check = finding.status === 'active' ? serviceCheckOf(finding, plan) : undefined
    return check !== undefined && (check.on === 'series' || finding.evidence.spans === trace.history.size)
  })
}
