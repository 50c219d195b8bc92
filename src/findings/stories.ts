import type { Detector, Link, Trouble } from '../detectors/detector.ts'
import { type Step, spansOf } from '../history/step.ts'
import { MultiMap } from '../support/multi-map.ts'
import { type Finding, severityRank } from './finding.ts'

/** A finding, and those that came of it, earliest first. Most findings are a story by themselves. */
export interface Story<Told = Finding> {
  readonly cause: Told
  readonly consequences: readonly Told[]
}

/** Where a step is. Each of the two is named by the step that began it. */
interface Place {
  readonly step: Step
  readonly history: Step
  readonly turn: Step
}

interface Linked {
  readonly finding: Finding
  readonly leadsTo: readonly Trouble[]
  readonly follows: readonly Trouble[]
}

interface Placed extends Linked {
  readonly onset: Place
  /** The turns in which it is known to have shown. */
  readonly turns: readonly Step[]
}

/** An agent may try something else for a step or two before it ends the turn. */
const MAX_STEPS_BETWEEN = 2

/**
 * Sets each of a run's findings under its earliest cause. One finding follows from another where their detectors'
 * `links` say that it can, and it begins in the same agent's turn, during the other or soon after. The worst story
 * comes first. The steps are read only if some link is possible.
 */
export async function storiesOf(
  findings: readonly Finding[],
  detectors: readonly Detector[],
  readSteps: () => Promise<readonly { readonly step: Step }[]>,
): Promise<Story[]> {
  const linked = findings.toSorted(byOnset).map((finding) => withLinks(finding, detectors))
  const mayLink = linked.some((later) => linked.some((earlier) => mayFollow(later, earlier)))
  const causeOf = mayLink ? causesAmong(linked, placesOf(await readSteps())) : new Map<Finding, Finding>()
  const consequences = new MultiMap<Finding, Finding>()
  for (const { finding } of linked) if (causeOf.has(finding)) consequences.add(rootOf(finding, causeOf), finding)
  return linked
    .filter(({ finding }) => !causeOf.has(finding))
    .map(({ finding }) => ({ cause: finding, consequences: [...consequences.get(finding)] }))
    .sort((a, b) => worstRankIn(b) - worstRankIn(a))
}

export function withIdsOnly({ cause, consequences }: Story): Story<string> {
  return { cause: cause.id, consequences: consequences.map(({ id }) => id) }
}

function byOnset(a: Finding, b: Finding): number {
  return a.onset_time.localeCompare(b.onset_time) || a.time.localeCompare(b.time) || a.id.localeCompare(b.id)
}

function worstRankIn({ cause, consequences }: Story): number {
  return consequences.reduce(
    (worst, each) => Math.max(worst, severityRank(each.severity)),
    severityRank(cause.severity),
  )
}

function withLinks(finding: Finding, detectors: readonly Detector[]): Linked {
  const all: readonly Link[] = detectors.find(({ name }) => name === finding.detector)?.links ?? []
  const links = all.filter(({ kinds }) => kinds?.includes(finding.kind) ?? true)
  return {
    finding,
    leadsTo: links.flatMap(({ leadsTo }) => leadsTo ?? []),
    follows: links.flatMap(({ follows }) => follows ?? []),
  }
}

function mayFollow({ finding, follows }: Linked, { finding: cause, leadsTo }: Linked): boolean {
  if (finding.detector === cause.detector) return false
  // A call that fails explains trouble with its own tool, and with no other.
  const isOtherTool = finding.subject !== null && !finding.subject.split(/[\s,]+/).includes(cause.subject ?? '')
  return leadsTo.some((trouble) => follows.includes(trouble) && !(trouble === 'failed_call' && isOtherTool))
}

/** By span id. */
function placesOf(steps: readonly { readonly step: Step }[]): Map<string, Place> {
  const ofStep = new Map<Step | undefined, Place>()
  const places = new Map<string, Place>()
  for (const { step } of steps.toSorted((a, b) => a.step.index - b.step.index)) {
    const before = ofStep.get(step.previous)
    const goesOn = before?.step.first.traceId === step.first.traceId && !step.userInput
    const place = { step, history: before?.history ?? step, turn: goesOn ? before.turn : step }
    ofStep.set(step, place)
    for (const { spanId } of spansOf(step)) places.set(spanId, place)
  }
  return places
}

function causesAmong(linked: readonly Linked[], places: ReadonlyMap<string, Place>): Map<Finding, Finding> {
  const byHistory = new MultiMap<Step, Placed>()
  for (const each of linked) {
    const { onset_span_id, span_id, last_span_id } = each.finding
    const shown = [onset_span_id, span_id, last_span_id].flatMap((id) => places.get(id) ?? [])
    const [onset] = shown
    if (onset) byHistory.add(onset.history, { ...each, onset, turns: shown.map(({ turn }) => turn) })
  }
  const causeOf = new Map<Finding, Finding>()
  for (const history of new Set([...places.values()].map((place) => place.history))) {
    const all = [...byHistory.get(history)]
    // The latest goes first, so that of two that could each explain the other, the earlier is the cause.
    for (const later of all.toReversed()) {
      const cause = all.find(
        (earlier) =>
          mayFollow(later, earlier) && beginsNear(later, earlier) && rootOf(earlier.finding, causeOf) !== later.finding,
      )
      if (cause) causeOf.set(later.finding, cause.finding)
    }
  }
  return causeOf
}

function beginsNear({ onset }: Placed, { finding, onset: causeOnset, turns }: Placed): boolean {
  if (causeOnset.step.index > onset.step.index || !turns.includes(onset.turn)) return false
  // What is only worth a look, such as a slip that was mended, explains nothing once it is over.
  let reach = finding.severity === 'info' ? 0 : MAX_STEPS_BETWEEN + 1
  let { step } = onset
  for (; reach > 0 && step !== onset.turn && step.previous; reach--) step = step.previous
  return Date.parse(finding.last_time) > Number(step.first.startNs / 1_000_000n) || causeOnset.step.index >= step.index
}

function rootOf(finding: Finding, causeOf: ReadonlyMap<Finding, Finding>): Finding {
  let root = finding
  for (let cause = causeOf.get(root); cause; cause = causeOf.get(root)) root = cause
  return root
}
