import type { Finding } from '../../findings/finding.ts'

/** How a finding under other settings compares with the stored one. */
export interface Difference {
  readonly change: 'appeared' | 'vanished' | 'changed'
  readonly finding: Finding
  /** For `changed`: the stored finding. */
  readonly before?: Finding
}

/** What a person would call another finding. A new wording or count is the same one. */
function gistOf({ kind, severity, span_id }: Finding): string {
  return `${kind} ${severity} ${span_id}`
}

export function differencesBetween(stored: readonly Finding[], replayed: readonly Finding[]): Difference[] {
  const unmatched = new Map(stored.map((finding) => [finding.id, finding]))
  const differences = replayed.flatMap((finding): Difference[] => {
    const before = unmatched.get(finding.id)
    unmatched.delete(finding.id)
    if (!before) return [{ change: 'appeared', finding }]
    return gistOf(before) === gistOf(finding) ? [] : [{ change: 'changed', finding, before }]
  })
  return [...differences, ...[...unmatched.values()].map((finding): Difference => ({ change: 'vanished', finding }))]
}
