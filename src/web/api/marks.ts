import type { Finding } from '../../findings/finding.ts'
import { patternKey, patternOf } from '../../findings/pattern.ts'
import type { Mutes } from '../../server/mutes.ts'
import type { Mark, Store } from '../../store/index.ts'
import { HttpError } from '../http.ts'

/** What is not given stays as it was. */
export type MarkChange = Partial<Pick<Mark, 'verdict' | 'mute' | 'note'>>

export interface MarkedFinding extends Finding {
  readonly mark: Mark['verdict']
  /** Whether its pattern is muted, by a mark on any finding. */
  readonly muted: boolean
}

/** The latest time wins in storage, so each change needs a later one than the last. */
function revised(mark: Mark, change: MarkChange): Mark {
  return { ...mark, ...change, time: new Date(Math.max(Date.now(), Date.parse(mark.time) + 1)).toISOString() }
}

function blankMark(finding: Finding): Mark {
  const { id: finding_id, trace_id } = finding
  const time = new Date(0).toISOString()
  return { finding_id, trace_id, verdict: 'none', mute: false, ...patternOf(finding), note: '', time }
}

/** What users say of findings. */
export class Marks {
  private lastChange: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly store: Store,
    private readonly mutes: Mutes,
  ) {}

  async attach(findings: readonly Finding[]): Promise<MarkedFinding[]> {
    const marks = await this.store.marks.ofFindings(findings.map(({ id }) => id))
    const verdicts = new Map(marks.map(({ finding_id, verdict }) => [finding_id, verdict]))
    const isMuted = await this.mutes.current()
    return findings.map((finding) => ({
      ...finding,
      mark: verdicts.get(finding.id) ?? 'none',
      muted: isMuted(finding),
    }))
  }

  /** One mark for each muted pattern. */
  async muted(): Promise<Mark[]> {
    const marks = await this.store.marks.list({ onlyMuted: true })
    return [...new Map(marks.map((mark) => [patternKey(mark), mark])).values()]
  }

  /** Changes take turns, since each builds on what is stored. */
  change(findingId: string, change: MarkChange): Promise<Mark> {
    const changed = this.lastChange.then(() => this.write(findingId, change))
    this.lastChange = changed.catch(() => {})
    return changed.finally(() => this.mutes.invalidate())
  }

  private async write(findingId: string, change: MarkChange): Promise<Mark> {
    const { marks, findings } = this.store
    const [known] = await marks.ofFindings([findingId])
    const [finding] = await findings.get([findingId])
    // A mute outlives its finding, and must still be there to take off.
    const base = known ?? (finding && blankMark(finding))
    if (!base) throw new HttpError(404, 'There is no finding with this id.')
    const mark = revised({ ...base, ...(finding && change.mute && patternOf(finding)) }, change)
    if (change.mute === false)
      for (const other of await marks.list({ onlyMuted: true }))
        if (other.finding_id !== findingId && patternKey(other) === patternKey(finding ?? mark))
          await marks.write(revised(other, { mute: false }))
    await marks.write(mark)
    return mark
  }
}
