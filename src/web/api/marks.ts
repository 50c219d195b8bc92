import type { Finding } from '../../findings/finding.ts'
import { isObeyed, keysCovering, muteKey, textDigestOf } from '../../findings/mute.ts'
import { patternOf } from '../../findings/pattern.ts'
import type { Mutes } from '../../server/mutes.ts'
import type { Mark, Store } from '../../store/index.ts'
import { Turns } from '../../support/turns.ts'
import { HttpError } from '../http.ts'

/** What is not given stays as it was. */
export interface MarkChange extends Partial<Pick<Mark, 'verdict' | 'note'>> {
  /** `text` mutes only the findings of its pattern that are about the same text. */
  readonly mute?: boolean | 'text'
}

export interface MarkedFinding extends Finding {
  readonly mark: Mark['verdict']
  /** Whether a mute covers it, made on any finding. */
  readonly muted: boolean
  /** The widest of those mutes. */
  readonly muted_by: 'pattern' | 'text' | null
}

/** The latest time wins in storage, so each change needs a later one than the last. */
function revised(mark: Mark, change: Partial<Mark>): Mark {
  return { ...mark, ...change, time: new Date(Math.max(Date.now(), Date.parse(mark.time) + 1)).toISOString() }
}

function blankMark(finding: Finding): Mark {
  const { id: finding_id, trace_id } = finding
  const time = new Date(0).toISOString()
  return {
    finding_id,
    trace_id,
    verdict: 'none',
    mute: false,
    ...patternOf(finding),
    obeyed: false,
    text_digest: null,
    note: '',
    time,
  }
}

/** What a change takes from the finding as it is now. A note or a verdict never widens a mute that stands. */
function madeOn(finding: Finding, base: Mark, { mute, verdict }: MarkChange): Partial<Mark> {
  const obeyed = isObeyed(finding)
  if (!mute) return verdict && !(mute ?? base.mute) ? { obeyed } : {}
  const text_digest = mute === 'text' ? textDigestOf(finding) : null
  return { ...patternOf(finding), obeyed, text_digest, verdict: verdictOn(finding, base) }
}

/** A sighting that was called wrong is open again once the agent has obeyed. */
function verdictOn(finding: Finding, mark: Mark | undefined): Mark['verdict'] {
  return !mark || isOutdated(mark, finding) ? 'none' : mark.verdict
}

function isOutdated(mark: Mark, finding: Finding): boolean {
  return mark.verdict === 'wrong' && !mark.obeyed && isObeyed(finding)
}

/** What users say of findings. */
export class Marks {
  private readonly changes = new Turns()

  constructor(
    private readonly store: Store,
    private readonly mutes: Mutes,
  ) {}

  async attach(findings: readonly Finding[]): Promise<MarkedFinding[]> {
    const marks = await this.store.marks.ofFindings(findings.map(({ id }) => id))
    const byFinding = new Map(marks.map((mark) => [mark.finding_id, mark]))
    const isMuted = await this.mutes.current()
    const ofPatterns = findings.some(isMuted)
      ? (await this.muted()).filter(({ text_digest }) => text_digest === null)
      : []
    const patternKeys = new Set(ofPatterns.map(muteKey))
    const scopeOf = (finding: Finding) =>
      keysCovering(finding).some((key) => patternKeys.has(key)) ? 'pattern' : 'text'
    return findings.map((finding) => {
      const muted = isMuted(finding)
      return {
        ...finding,
        mark: verdictOn(finding, byFinding.get(finding.id)),
        muted,
        muted_by: muted ? scopeOf(finding) : null,
      }
    })
  }

  /** One mark for each distinct mute. */
  async muted(): Promise<Mark[]> {
    const marks = await this.store.marks.list({ onlyMuted: true })
    return [...new Map(marks.map((mark) => [muteKey(mark), mark])).values()]
  }

  /** Changes take turns, since each builds on what is stored. */
  change(findingId: string, change: MarkChange): Promise<Mark> {
    return this.changes.take(() => this.write(findingId, change)).finally(() => this.mutes.invalidate())
  }

  private async write(findingId: string, change: MarkChange): Promise<Mark> {
    const { marks, findings } = this.store
    const [known] = await marks.ofFindings([findingId])
    const [finding] = await findings.get([findingId])
    // A mute outlives its finding, and must still be there to take off.
    const base = known ?? (finding && blankMark(finding))
    if (!base) throw new HttpError(404, 'There is no finding with this id.')
    const { mute, ...said } = change
    const mark = revised(base, {
      ...(finding && madeOn(finding, base, change)),
      ...said,
      mute: Boolean(mute ?? base.mute),
    })
    if (mute === 'text' && !finding)
      throw new HttpError(404, 'The finding is no longer stored, so its text is unknown.')
    if (mute === false || mute === 'text') {
      // Narrowing takes off the wider mutes, whichever findings they were made on.
      const keys = [...(known?.mute ? [muteKey(known)] : []), ...(finding ? keysCovering(finding) : [])]
      for (const other of await marks.list({ onlyMuted: true })) {
        const isOtherText = mute === 'text' && other.text_digest !== null
        if (other.finding_id !== findingId && keys.includes(muteKey(other)) && !isOtherText)
          await marks.write(revised(other, { mute: false }))
      }
    }
    await marks.write(mark)
    return mark
  }
}
