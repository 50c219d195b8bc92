import type { Severity } from '../../../detectors/incident.ts'
import { type Finding, isAtLeast } from '../../../findings/finding.ts'
import type { StepRow } from '../../api/steps.ts'

/** Where a finding is among a run's steps, by their indexes. */
export interface Place {
  /** The step at which it was first detectable. */
  readonly at: number
  /** The steps that make it up, in order. */
  readonly members: readonly number[]
  readonly isRepetition: boolean
}

export interface StepSigns {
  /** The worst severity of the repetitions that it is part of. */
  repeats?: Severity
  readonly flagged: Finding[]
}

/** Finds spans and findings among the steps of a run. */
export class Placement {
  private readonly indexes = new Map<string, number>()

  constructor(private readonly steps: readonly StepRow[]) {
    for (const [index, { span_ids }] of steps.entries()) for (const id of span_ids) this.indexes.set(id, index)
  }

  indexOf(spanId: string | undefined): number | undefined {
    return this.indexes.get(spanId ?? '')
  }

  placeOf(finding: Finding): Place | undefined {
    // An agent's own span is no step, so it stands with the last step before its end.
    const at = this.indexOf(finding.span_id) ?? this.steps.findLastIndex((step) => step.start_time <= finding.time)
    if (at < 0) return undefined
    const last = this.indexOf(finding.last_span_id) ?? at
    const { span_ids: spanIds } = finding.evidence
    const listed = Array.isArray(spanIds) ? spanIds.flatMap((id) => this.indexOf(id) ?? []) : []
    const isRepetition = finding.evidence.type === 'repetition' && listed.length > 0
    const members =
      listed.length > 0 ? this.continued(listed, last) : [this.indexOf(finding.onset_span_id) ?? at, at, last]
    return { at, isRepetition, members: [...new Set(members)].sort((a, b) => a - b) }
  }

  signsOf(findings: readonly Finding[]): Map<number, StepSigns> {
    const signs = new Map<number, StepSigns>()
    const signsAt = (index: number): StepSigns => {
      const found = signs.get(index) ?? { flagged: [] }
      signs.set(index, found)
      return found
    }
    for (const finding of findings) {
      const place = this.placeOf(finding)
      if (place) signsAt(place.at).flagged.push(finding)
      for (const own of place?.isRepetition ? place.members.map(signsAt) : [])
        if (!isAtLeast(own.repeats, finding.severity)) own.repeats = finding.severity
    }
    return signs
  }

  /** Evidence lists only the start of a long loop. It goes on with the same agents and tools, up to its last step. */
  private continued(listed: readonly number[], last: number): number[] {
    const kindOf = (index: number) => JSON.stringify([this.steps[index]?.agent, this.steps[index]?.name])
    const kinds = new Set(listed.map(kindOf))
    const members = [...listed]
    for (let index = Math.max(...listed) + 1; index <= last; index++) if (kinds.has(kindOf(index))) members.push(index)
    return members
  }
}
