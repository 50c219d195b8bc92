import { familyOf } from '../detectors/detector.ts'
import type { DetectorPlan } from '../detectors/plan.ts'
import type { Proposal } from '../detectors/proposal.ts'
import type { Operation } from '../dialects/operation.ts'
import type { CallSummary } from '../findings/call-summary.ts'
import type { Finding, FindingChange } from '../findings/finding.ts'
import { Masker } from '../findings/mask.ts'
import { latestOf, revise } from '../findings/revise.ts'
import type { CheckStatus, TraceSummary } from '../findings/trace-summary.ts'
import type { Lane } from '../history/lane.ts'
import { MergedLanes } from '../history/merged-lanes.ts'
import { RunHistory } from '../history/run-history.ts'
import { type AgentProfile, spansOf } from '../history/step.ts'
import type { StepBuilder } from '../history/step-builder.ts'
import { flatMap, mapDefined } from '../support/arrays.ts'
import type { EngineServices } from './check-runner.ts'
import { collectFindings } from './collect.ts'
import { CoverageClasses } from './coverage-classes.ts'
import { type Objections, objectionsTo } from './gate/objections.ts'
import { Pass, type Walk } from './pass.ts'
import { standingServiceFindings } from './service/findings.ts'
import { type CheckReport, reportChecks, summarize } from './summarize.ts'
import { Timeline } from './timeline.ts'
import type { TraceState } from './trace-state.ts'

/** What has changed since the last report. */
export interface RunReport {
  readonly changes: FindingChange[]
  readonly summaries: TraceSummary[]
}

const NO_PROFILE: AgentProfile = {}
const MANY_HISTORIES = 64

/** A conversation, or a trace that is in none, with the detectors at work on it. */
export class Run {
  readonly traces = new Map<string, TraceState>()
  readonly history = new RunHistory()
  /** Whether the spans last taken in changed the past, so that checks had to start again. */
  wasRewritten = false
  private readonly whole: Timeline
  private masker: Masker | undefined
  /** Made only where some check reads the steps of the whole run. */
  private steps: { readonly lanes: MergedLanes; readonly timeline: Timeline } | undefined
  private readonly timelines = new Map<Lane, Timeline>()
  private readonly withNewSpans = new Set<TraceState>()
  private readonly textToDo = new Set<Timeline>()
  private readonly modelsToDo = new Set<Timeline>()
  private readonly withIncidents = new Set<Timeline>()
  private readonly toSummarize = new Set<string>()
  /** By trace, for those with many histories. */
  private coverage: Map<string, CoverageClasses> | undefined
  private readonly eventsLogged = new WeakMap<StepBuilder, number>()
  private membersChanged = false
  private isAbandoned = false

  constructor(
    readonly conversationId: string | undefined,
    private readonly plan: DetectorPlan,
    private readonly services: EngineServices,
  ) {
    this.whole = new Timeline('run', services)
  }

  get hasTextWork(): boolean {
    return !this.isAbandoned && (this.membersChanged || this.withNewSpans.size > 0 || this.textToDo.size > 0)
  }

  get hasModelWork(): boolean {
    return this.modelsToDo.size > 0
  }

  /** Takes a trace, or notes that one of its traces has grown. */
  touch(trace: TraceState): void {
    if (!this.traces.has(trace.traceId)) this.membersChanged = true
    this.traces.set(trace.traceId, trace)
    this.withNewSpans.add(trace)
    trace.version++
  }

  release(trace: TraceState): void {
    for (const entry of trace.history.withdraw()) this.history.remove(entry)
    this.traces.delete(trace.traceId)
    this.withNewSpans.delete(trace)
    this.coverage?.delete(trace.traceId)
    this.membersChanged = true
  }

  /** Stops all work on a run that is leaving memory. */
  abandon(): void {
    for (const timeline of [...this.ofWholeRun, ...this.timelines.values()]) timeline.abandon()
    this.isAbandoned = true
    this.textToDo.clear()
    this.modelsToDo.clear()
    this.withNewSpans.clear()
  }

  /** Runs the text checks. Returns false if `shouldPause` stopped them; the next call goes on from there. */
  checkText(shouldPause?: () => boolean): boolean {
    if (this.isAbandoned) return true
    // Spans that arrive meanwhile wait their turn, or a large run that keeps being rewritten would never be finished.
    if (this.textToDo.size === 0) this.takeInSpans()
    for (const timeline of this.textToDo) {
      while (timeline.text?.isBehind) {
        this.noteHandled(timeline.text.step()?.operation)
        if (shouldPause?.()) return false
      }
      this.textToDo.delete(timeline)
      this.noteIncidents(timeline)
    }
    return true
  }

  /**
   * Runs the model checks, on at most `maxEvents` of each history. Before each event it waits for what `giveWay` gives.
   * Only one call may be under way at a time.
   */
  async checkModels(maxEvents = Number.POSITIVE_INFINITY, giveWay?: () => Promise<void> | undefined): Promise<void> {
    const advance = async (timeline: Timeline): Promise<void> => {
      const pass = timeline.model
      for (let count = 0; pass?.isBehind && count < maxEvents; count++) {
        for (let wait = giveWay?.(); wait; wait = giveWay?.()) await wait
        if (!pass.isBehind) break
        const handled = pass.stepWithModels()
        this.noteHandled((handled instanceof Promise ? await handled : handled)?.operation)
      }
      if (!timeline.model?.isBehind) this.modelsToDo.delete(timeline)
      this.noteIncidents(timeline)
    }
    await Promise.all([...this.modelsToDo].map(advance))
  }

  /** Publishes what has changed. In the midst of text checks there is nothing sound to say, so it says nothing. */
  report(): RunReport {
    if (this.isAbandoned || this.membersChanged || this.textToDo.size > 0) return { changes: [], summaries: [] }
    const changes = this.reviseFindings()
    const summaries = mapDefined(this.toSummarize, (traceId) => {
      const trace = this.traces.get(traceId)
      trace?.calls.update(trace.history.size + trace.logCount, this.services)
      return trace && summarize(trace, this.checksOn(trace))
    })
    this.toSummarize.clear()
    return { changes, summaries }
  }

  /** The calls of a trace that have changed since they were last taken, as of the last report. */
  takeCalls(traceId: string): CallSummary[] {
    return this.traces.get(traceId)?.calls.take() ?? []
  }

  /** What the text checks have against a call of the agent whose history `lane` is. It changes nothing. */
  judge(proposal: Proposal, lane: Lane | undefined): Objections {
    const { services } = this
    const { service, agentName } = proposal.step.last
    const runnersOf = (walk: Walk, timeline: Timeline | undefined) => {
      const planned = this.plan.for(service, agentName)
      return (timeline?.text ?? new Pass('text', { walk, events: [], planned, agent: NO_PROFILE, services })).runners
    }
    const { findings, hasFailed } = objectionsTo(
      proposal,
      [
        ...runnersOf('agent', lane && this.timelines.get(lane)),
        ...runnersOf('run', this.whole),
        ...runnersOf('run steps', this.steps?.timeline),
      ],
      (detector) =>
        flatMap(this.withIncidents, ({ runners }) =>
          runners.flatMap((runner) => (runner.detector === detector ? [...runner.incidents.values()] : [])),
        ),
      { conversationId: this.conversationId, agent: agentName },
      services,
    )
    return { findings: findings.map((finding) => this.masked(finding)), hasFailed }
  }

  /** The detectors that threw, or lacked a model, anywhere in the run. Their silence proves nothing. */
  degradedDetectors(excused?: CheckStatus): Set<string> {
    const degraded = new Set<string>()
    for (const timeline of [...this.ofWholeRun, ...this.timelines.values()])
      for (const runner of timeline.runners) if (runner.isDegraded(excused)) degraded.add(runner.detector.name)
    return degraded
  }

  private takeInSpans(): void {
    for (const trace of this.withNewSpans) {
      this.services.onWork?.(trace.traceId)
      for (const change of trace.history.resolve()) {
        this.history.change(change)
        trace.outline.change(change)
        trace.calls.noteSpan(change.after.operation)
      }
      this.toSummarize.add(trace.traceId)
      trace.checkedVersion = trace.version
    }
    this.withNewSpans.clear()
    this.membersChanged = false
    this.wasRewritten = false
    const touched = this.history.apply()
    for (const lane of touched) this.updateLane(lane)
    const opening = this.traces.get(this.history.events[0]?.operation.traceId ?? '')?.history
    const planned = this.plan.for((opening?.root ?? opening?.first)?.service ?? '', opening?.agent)
    if (this.whole.update(this.history.events, planned, NO_PROFILE)) this.wasRewritten = true
    this.schedule(this.whole)
    if (!this.steps && planned.every(({ stepReaders }) => stepReaders.size === 0)) return
    this.steps ??= { lanes: new MergedLanes(), timeline: new Timeline('run steps', this.services) }
    const { lanes, timeline } = this.steps
    lanes.update(touched, this.history.allLanes)
    if (timeline.update(lanes.events, planned, NO_PROFILE)) this.wasRewritten = true
    this.schedule(timeline)
  }

  private get ofWholeRun(): Timeline[] {
    return this.steps ? [this.whole, this.steps.timeline] : [this.whole]
  }

  private updateLane(lane: Lane): void {
    const timeline = this.timelines.get(lane) ?? new Timeline('agent', this.services)
    const first = lane.sequence.entries[0]?.operation
    if (!first) {
      timeline.abandon()
      this.timelines.delete(lane)
      this.withIncidents.delete(timeline)
      this.modelsToDo.delete(timeline)
      this.noteCoverage(timeline)
      return
    }
    this.timelines.set(lane, timeline)
    this.logCalls(lane)
    const trace = this.traces.get(first.traceId)?.history
    // A list on an agent's span is that agent's own; one on a plain root span is for the whole run.
    const allowedActions = trace?.root?.kind === 'other' ? trace.root.signals?.allowedActions : undefined
    let profile = allowedActions ? { allowedActions, ...lane.profile } : lane.profile
    lane.isDelegated = trace?.isDelegated(first.spanId) ?? false
    if (lane.isDelegated) profile = { ...profile, isDelegated: true }
    const planned = this.plan.for(first.service, trace?.agentOf(first.spanId))
    if (timeline.update(lane.builder.events, planned, profile)) this.wasRewritten = true
    this.schedule(timeline)
  }

  private logCalls({ builder }: Lane): void {
    for (const event of builder.events.slice(this.eventsLogged.get(builder))) {
      // A step can begin in one trace of a conversation and end in the next.
      const spans = event.type === 'step' ? spansOf(event.step) : [event.operation]
      for (const traceId of new Set(spans.map((span) => span.traceId))) {
        this.traces.get(traceId)?.calls.noteEvent(event)
        this.toSummarize.add(traceId)
      }
    }
    this.eventsLogged.set(builder, builder.events.length)
  }

  private schedule(timeline: Timeline): void {
    this.noteCoverage(timeline)
    if (timeline.text?.isBehind) this.textToDo.add(timeline)
    if (timeline.model?.isBehind) this.modelsToDo.add(timeline)
    else this.modelsToDo.delete(timeline)
  }

  private noteHandled(operation: Operation | undefined): void {
    if (operation) this.toSummarize.add(operation.traceId)
  }

  private noteCoverage(timeline: Timeline): void {
    if (this.coverage) for (const classes of this.coverage.values()) classes.touch(timeline)
  }

  private noteIncidents(timeline: Timeline): void {
    this.noteCoverage(timeline)
    if (timeline.runners.some(({ incidents }) => incidents.size > 0)) this.withIncidents.add(timeline)
  }

  private checksOn({ history }: TraceState): CheckReport {
    const { traceId } = history
    const classes = this.coverage?.get(traceId)
    const timelines =
      classes?.oneOfEach() ?? mapDefined(this.history.lanesOf(traceId), (lane) => this.timelines.get(lane))
    if (!classes && timelines.length > MANY_HISTORIES) {
      this.coverage ??= new Map()
      this.coverage.set(traceId, new CoverageClasses(traceId, timelines))
    }
    return reportChecks(history, [...this.ofWholeRun, ...timelines], this.plan)
  }

  private reviseFindings(): FindingChange[] {
    if (this.withIncidents.size === 0 && !this.hasPublished()) return []
    const { findings: current, fromTextChecks } = collectFindings(
      this.withIncidents,
      ({ traceId, spanId }) => ({
        conversationId: this.traces.get(traceId)?.history.conversationId,
        agent: this.traces.get(traceId)?.history.agentOf(spanId),
      }),
      () => this.history.spans,
      this.services,
    )
    const masked = current.map((finding) => this.masked(finding))
    const standing = flatMap(this.traces.values(), (trace) => standingServiceFindings(trace, this.plan))
    const changes = revise({
      published: this.publishedFindings(),
      current: [...masked, ...standing].map((finding) => ({
        ...finding,
        dimensions: this.traces.get(finding.trace_id)?.outline.dimensions ?? finding.dimensions,
      })),
      isDisproved: (finding) => this.isDisproved(finding),
      familyOf: (name, kind) => familyOf(this.plan.detectors, name, kind),
    })
    for (const { id, trace_id } of current)
      if (fromTextChecks.has(id)) this.traces.get(trace_id)?.textFindingIds.add(id)
    for (const { finding } of changes) {
      this.traces.get(finding.trace_id)?.findings.set(finding.id, finding)
      this.toSummarize.add(finding.trace_id)
    }
    if (changes.some(({ finding, previous }) => previous && previous.trace_id !== finding.trace_id))
      this.publishedFindings()
    return changes
  }

  private masked(finding: Finding): Finding {
    this.masker ??= new Masker(this.services.caches)
    return this.masker.mask(finding, this.history.events)
  }

  private hasPublished(): boolean {
    for (const { findings } of this.traces.values()) if (findings.size > 0) return true
    return false
  }

  /** A late span can move a finding to another trace of the conversation. The trace that it left forgets it. */
  private publishedFindings(): Map<string, Finding> {
    const published = new Map<string, Finding>()
    for (const trace of this.traces.values()) {
      for (const [id, finding] of trace.findings) {
        const other = published.get(id)
        const latest = latestOf(other, finding)
        const stale = latest === finding ? other : finding
        published.set(id, latest)
        if (!stale) continue
        this.traces.get(stale.trace_id)?.findings.delete(id)
        this.toSummarize.add(stale.trace_id)
      }
    }
    return published
  }

  private isDisproved(finding: Finding): boolean {
    const trace = this.traces.get(finding.trace_id)
    if (!trace) return false
    if (trace.textFindingIds.has(finding.id)) return true
    const status = this.checksOn(trace).checks[finding.detector] ?? 'disabled'
    // Storage does not say which tier made a finding. With models off by choice, the text checks have the last word.
    const degraded = this.degradedDetectors(this.services.areModelsOff ? 'no_model' : undefined)
    return !this.hasModelWork && status !== 'disabled' && !degraded.has(finding.detector)
  }
}
