import { type Finding, severityRank, worstSeverity } from '../../findings/finding.ts'
import { keysCovering, muteKey } from '../../findings/mute.ts'
import type { Pattern } from '../../findings/pattern.ts'
import { digest } from '../../support/hash.ts'
import type { WebhookParts } from './courier.ts'
import { eventId, type FindingEvent, type SummaryEvent } from './event.ts'

/** The time in which a pattern's incidents are held back, in milliseconds since 1970. */
export interface Window {
  /** That of the event that opened it. */
  readonly id: string
  readonly pattern: Pattern
  readonly since: number
  readonly until: number
}

/** An event that is not sent by itself. */
export interface HeldEvent extends Pick<FindingEvent, 'id' | 'type'> {
  readonly finding: Pick<Finding, 'id' | 'severity'>
}

/** Keeps a body within the 20 kB that Standard Webhooks advises. */
const FINDINGS_LISTED = 50

function sumKnown(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null)
  return known.length === 0 ? null : Number(known.reduce((sum, value) => sum + value).toFixed(8))
}

/** A finding's events alternate, so two of them leave the listener knowing what it knew before. */
function netOf(held: readonly HeldEvent[]): HeldEvent[] {
  const net = new Map<string, HeldEvent>()
  for (const event of held) if (!net.delete(event.finding.id)) net.set(event.finding.id, event)
  return [...net.values()]
}

/** The findings are taken as they stand now. Undefined where all were withdrawn or muted meanwhile. */
export async function summaryOf(
  window: Window,
  held: readonly HeldEvent[],
  { store, background, links }: WebhookParts,
): Promise<SummaryEvent | undefined> {
  const net = netOf(held)
  if (net.length === 0) return undefined
  const stored = await background.persist(() => store.findings.get(net.map(({ finding }) => finding.id)))
  const mutes = new Set((await background.persist(() => store.marks.list({ onlyMuted: true }))).map(muteKey))
  const byId = new Map(stored.map((finding) => [finding.id, finding]))
  const told = net.filter(({ finding }) => {
    const current = byId.get(finding.id)
    return !current || !keysCovering(current).some((key) => mutes.has(key))
  })
  if (told.length === 0) return undefined
  const raised = told.filter(({ type }) => type === 'finding.raised').map(({ finding }) => finding)
  // One that was erased, or cannot be read yet, is counted and not listed.
  const findings = raised.flatMap(({ id }) => byId.get(id) ?? [])
  const worst = findings.toSorted(
    (a, b) => severityRank(b.severity) - severityRank(a.severity) || (b.wasted_usd ?? 0) - (a.wasted_usd ?? 0),
  )
  const id = digest(held.map((event) => event.id).join())
  const until = new Date(window.until).toISOString()
  return {
    id: eventId(id, 1),
    type: 'pattern.summary',
    timestamp: until,
    url: links.toPattern(window.pattern),
    data: {
      id,
      ...window.pattern,
      since: new Date(window.since).toISOString(),
      until,
      severity: worstSeverity([...told.map(({ finding }) => finding), ...findings]) ?? 'info',
      count: raised.length,
      wasted_tokens: sumKnown(findings.map(({ wasted_tokens }) => wasted_tokens)),
      wasted_usd: sumKnown(findings.map(({ wasted_usd }) => wasted_usd)),
      waste_estimated: findings.some(({ waste_estimated }) => waste_estimated),
      findings: worst.slice(0, FINDINGS_LISTED).map(({ id, trace_id, severity, time }) => ({
        id,
        trace_id,
        severity,
        time,
        url: links.toFinding({ id, trace_id }),
      })),
      retracted: told.flatMap(({ type, finding }) => (type === 'finding.retracted' ? finding.id : [])),
    },
  }
}
