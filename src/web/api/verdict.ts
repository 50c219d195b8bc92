import { setTimeout as sleep } from 'node:timers/promises'
import { servicesOf } from '../../engine/conversations.ts'
import { type Finding, severityRank, worstSeverity } from '../../findings/finding.ts'
import { type Story, withIdsOnly } from '../../findings/stories.ts'
import type { CheckStatus, TraceSummary } from '../../findings/trace-summary.ts'
import { CATCHING_UP, NOTHING_TO_CHECK, obstacleTo } from '../../findings/trace-summary.ts'
import type { Server } from '../../server/index.ts'
import type { RunSubject } from '../../server/pipeline.ts'
import { chosenBy } from '../../store/conversations.ts'
import type { Store } from '../../store/index.ts'
import { mapDefined } from '../../support/arrays.ts'
import { excerpt } from '../../support/text.ts'
import { within } from '../../support/within.ts'
import type { Runs } from './runs.ts'

export interface Verdict {
  readonly verdict: 'critical' | 'warning' | 'healthy' | 'unknown'
  /** Why it is `unknown`, or else null. */
  readonly reason: string | null
  /** Whether the text checks have covered every span that was acknowledged before the request. */
  readonly complete: boolean
  /** The detectors whose model checks are still catching up. */
  readonly pending: readonly string[]
  /** For each detector that could not check all of it, why. */
  readonly unchecked: Readonly<Record<string, string>>
  readonly spans: number
  /** The ids of `findings`, each under its earliest cause. The worst story is first. */
  readonly stories: readonly Story<string>[]
  /** The active ones that are not muted, worst first. */
  readonly findings: readonly Finding[]
  readonly muted: number
}

export interface VerdictOptions {
  readonly waitMs: number
  /** Whether other processes may have acknowledged some of the spans. */
  readonly isShared: boolean
}

const SHARED_POLL_MS = 100
const HAS_RUN: readonly CheckStatus[] = ['checked', 'partial', 'pending']

/** The subject's traces, or none and the reason where a short id could mean several conversations. */
async function resolve(subject: RunSubject, store: Store): Promise<{ traceIds: string[]; ambiguity?: string }> {
  if ('traceId' in subject) return { traceIds: [subject.traceId] }
  const conversations = chosenBy(await store.conversations.named([subject.conversationId]), subject.service)
  if (conversations.length <= 1) return { traceIds: conversations.flat().map(({ traceId }) => traceId) }
  const services = excerpt(servicesOf(conversations.flat()).join(', '))
  return { traceIds: [], ambiguity: `Unrelated services use this id: ${services}. Name one with ?service=.` }
}

/** Waits until the traces' summaries count every span that is stored now, whichever process took it. */
async function otherProcessesFinish(traceIds: string[], store: Store, deadline: number): Promise<boolean> {
  const stored = [...(await store.records.idsOf(traceIds))]
  for (;;) {
    const checked = new Map((await store.traces.get(traceIds)).map(({ trace_id, spans }) => [trace_id, spans]))
    if (stored.every(([traceId, { spanIds }]) => spanIds.size <= (checked.get(traceId) ?? 0))) return true
    if (performance.now() >= deadline) return false
    await sleep(SHARED_POLL_MS)
  }
}

function whyUnknown(summaries: readonly TraceSummary[], complete: boolean): string | null {
  if (!complete) return 'Some of its spans are still being checked. Ask again.'
  if (summaries.length === 0) return 'None of its spans have arrived.'
  const hasRun = summaries.some(({ checks }) => Object.values(checks).some((status) => HAS_RUN.includes(status)))
  if (!hasRun) return 'No detector could check its spans.'
  // A loop is the commonest fault, so a run in which one could not have shown is not known to be healthy.
  const [obstacle] = mapDefined(summaries, (trace) =>
    trace.llm_calls + trace.tool_calls > 0 ? obstacleTo('loop', trace) : undefined,
  )
  return obstacle === undefined ? null : `It could not be checked for loops. ${obstacle}`
}

/** A detector that checked one trace of a conversation, and had no input in another, has missed nothing. */
function uncheckedIn(summaries: readonly TraceSummary[]): Record<string, string> {
  const unchecked: Record<string, string> = {}
  for (const { check_notes: notes } of summaries)
    for (const [detector, note] of Object.entries(notes)) {
      if (note === CATCHING_UP) continue
      if (!note.startsWith(NOTHING_TO_CHECK)) unchecked[detector] = note
      else if (!summaries.some((other) => other.checks[detector] === 'checked')) unchecked[detector] ??= note
    }
  return unchecked
}

export async function verdictOn(
  subject: RunSubject,
  { pipeline, store }: Pick<Server, 'pipeline' | 'store'>,
  runs: Pick<Runs, 'stories'>,
  { waitMs, isShared }: VerdictOptions,
): Promise<Verdict> {
  const deadline = performance.now() + waitMs
  const isDoneHere = await within(waitMs, pipeline.finishTextOf(subject))
  const { traceIds, ambiguity } = await resolve(subject, store)
  const complete = isDoneHere && (!isShared || (await otherProcessesFinish(traceIds, store, deadline)))
  // Summaries are stored last, so the findings that are read after them cover all that they count.
  const summaries = await store.traces.get(traceIds)
  const active = (await store.findings.ofTraces(traceIds)).filter(({ status }) => status === 'active')
  const isMuted = await pipeline.mutes.current()
  const findings = active
    .filter((finding) => !isMuted(finding))
    .sort((a, b) => severityRank(b.severity) - severityRank(a.severity))

  const worst = worstSeverity(findings)
  const alarm = worst === 'info' ? undefined : worst
  const [fault] = alarm ? [] : await store.setAside.reasonsFor(traceIds)
  const setAside = fault && `Some of it was set aside: ${fault}`
  const reason = alarm ? null : (ambiguity ?? setAside ?? whyUnknown(summaries, complete))
  const pending = summaries.flatMap(({ checks }) => Object.keys(checks).filter((name) => checks[name] === 'pending'))
  return {
    verdict: alarm ?? (reason ? 'unknown' : 'healthy'),
    reason,
    complete,
    pending: [...new Set(pending)],
    unchecked: uncheckedIn(summaries),
    spans: summaries.reduce((sum, { spans }) => sum + spans, 0),
    stories: (await runs.stories(findings, traceIds)).map(withIdsOnly),
    findings,
    muted: active.length - findings.length,
  }
}
