import type { Operation } from '../../dialects/operation.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import type { Severity } from '../incident.ts'
import { STARTING_CONFIDENCE } from '../shared/periods.ts'
import { WasteMeter } from '../shared/waste.ts'
import { adviceFor } from './advice.ts'
import type { LoopOptions } from './options.ts'
import type { Marker } from './progress/marker.ts'
import { type Sighting, tellsMore } from './rules/rule.ts'

/** Each further repeat halves the doubt. */
const DOUBT_KEPT = 0.5
const MAX_CONFIDENCE = 0.99
const WEAK_CONFIDENCE = 0.5
const MAX_SPAN_IDS = 50

interface OpenIncident {
  readonly onset: Marker
  readonly firstCount: number
  readonly meter: WasteMeter
  readonly spanIds: Set<string>
  /** The sighting that tells the most. */
  sighting: Sighting<Marker>
  lastPosition: number
}

function goesOn(
  { lastPosition, sighting: before }: OpenIncident,
  onset: Marker,
  latest: Marker,
  now: Sighting<Marker>,
): boolean {
  // One pause, or a word from the user, does not make two loops of one.
  const resumes = onset.position === lastPosition + 1 && now.kind === before.kind && now.subject === before.subject
  return resumes || onset.position <= lastPosition || latest.lastNews <= lastPosition
}

/** Joins the sightings of one stretch of looping, by whichever rules, into one incident, and counts its waste. */
export class Incidents {
  private readonly markers: Marker[] = []
  private open: OpenIncident | undefined

  constructor(
    private readonly context: Context<LoopOptions>,
    /** Tells apart the checks that may report an incident from the same span. */
    private readonly key: string,
  ) {}

  /** Takes every marker in order, with what was seen at it. */
  add(marker: Marker, sighting: Sighting<Marker> | undefined): void {
    this.markers.push(marker)
    const onset = sighting?.items[0]
    if (!sighting || !onset) return
    const open = this.open && goesOn(this.open, onset, marker, sighting) ? this.open : this.begin(onset, sighting)
    this.open = open

    for (const { billed } of this.markers.slice(open.lastPosition + 1)) for (const span of billed) open.meter.add(span)
    open.lastPosition = marker.position
    const marked = open.spanIds.size < MAX_SPAN_IDS ? sighting.items.slice(0, MAX_SPAN_IDS) : []
    for (const id of marked.flatMap(({ spanIds }) => spanIds.slice(0, MAX_SPAN_IDS))) open.spanIds.add(id)
    if (tellsMore(sighting, open.sighting)) open.sighting = sighting
    this.report(open, marker.at)
  }

  /** For a step that got somewhere. Attempts that differed, and then led to this, were a search for the way. */
  mend({ position }: Marker): void {
    const { open } = this
    if (open?.sighting.mayBeSlip !== true || open.lastPosition !== position - 1) return
    open.sighting = { ...open.sighting, isWeak: true }
    this.report(open, (this.markers[open.lastPosition] as Marker).at)
  }

  /** The steps of the loop that is going on: nothing has been learned or changed since its last turn. */
  get ongoing(): readonly Marker[] {
    const { open } = this
    const lastNews = this.markers.at(-1)?.lastNews ?? -1
    return open && lastNews <= open.lastPosition ? open.sighting.items : []
  }

  /** Reports that loop as it stands, at a call that would be its next turn. */
  reportAt(at: Operation): void {
    if (this.open) this.report(this.open, at)
  }

  private begin(onset: Marker, sighting: Sighting<Marker>): OpenIncident {
    const firstRepeat = sighting.items[sighting.period] ?? onset
    const meter = new WasteMeter(this.context.catalog)
    return {
      onset,
      firstCount: sighting.count,
      meter,
      spanIds: new Set(),
      sighting,
      lastPosition: firstRepeat.position - 1,
    }
  }

  private report({ onset, firstCount, meter, spanIds, sighting }: OpenIncident, at: Operation): void {
    const { kind, tier, count, summary, subject, sample, period, similarity, isWeak, items } = sighting
    const doubt = (1 - STARTING_CONFIDENCE[tier]) * DOUBT_KEPT ** (count - firstCount)
    const { critical_repeats } = this.context.options
    // A rule that needs many steps to be sure at all is not sure enough at once to wake anyone.
    const isCritical = count >= critical_repeats && (count >= 2 * firstCount || firstCount < critical_repeats - 1)
    const severity: Severity = isCritical ? 'critical' : 'warning'
    this.context.report({
      kind,
      severity: isWeak ? 'info' : severity,
      confidence: isWeak ? WEAK_CONFIDENCE : Math.min(MAX_CONFIDENCE, Math.round((1 - doubt) * 100) / 100),
      onset: onset.first,
      key: this.key,
      at,
      subject,
      message: `${summary} since ${(items[0] ?? onset).label}.`,
      advice: adviceFor(sighting),
      evidence: evidenceOf('repetition', {
        tier,
        period: period || undefined,
        sample,
        similarity,
        span_ids: [...spanIds].slice(0, MAX_SPAN_IDS),
      }),
      count,
      ...meter.waste,
    })
  }
}
