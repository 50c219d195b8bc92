import { isDeepStrictEqual } from 'node:util'
import type { Fault } from './fault.ts'
import type { Snapshot } from './snapshot.ts'

/** A shorter list, or one of equal items, doubles by chance. It must do so twice. */
const TELLING_LENGTH = 3

/** Finds lists that are appended to themselves, as when a node hands back the whole of one that a reducer extends. */
export class DuplicationCheck {
  private doubled = new Set<string>()

  faultsOf(before: Snapshot, after: Snapshot): Fault[] {
    const earlier = this.doubled
    this.doubled = new Set()
    const faults: Fault[] = []
    for (const { path, value } of after.fields.values()) {
      const old = before.fields.get(path)?.value
      if (!Array.isArray(value) || !Array.isArray(old)) continue
      if (value.length === old.length && earlier.has(path)) this.doubled.add(path)
      if (!beginsTwiceWith(value, old)) continue
      this.doubled.add(path)
      const isTelling = old.length >= TELLING_LENGTH && old.some((item) => !isDeepStrictEqual(item, old[0]))
      if (!isTelling && !earlier.has(path)) continue
      faults.push({
        kind: 'duplication',
        path,
        what: `was appended to itself, from ${old.length} items to ${value.length}`,
        evidence: { before: `a list of ${old.length}`, after: `a list of ${value.length}` },
      })
    }
    return faults
  }
}

function beginsTwiceWith(list: readonly unknown[], start: readonly unknown[]): boolean {
  const { length } = start
  if (length === 0 || list.length < 2 * length) return false
  return start.every((item, at) => isDeepStrictEqual(item, list[at]) && isDeepStrictEqual(item, list[length + at]))
}
