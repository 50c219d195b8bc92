import type { AnnotationServices, Annotations } from '../annotations/index.ts'
import type { Detector, HistoryCheck, Processor, SkipStatus } from '../detectors/detector.ts'
import type { Incident, ReportedIncident } from '../detectors/incident.ts'
import type { AnyOptions } from '../detectors/plan.ts'
import type { Proposal } from '../detectors/proposal.ts'
import type { Operation } from '../dialects/operation.ts'
import type { AgentProfile, History } from '../history/step.ts'
import type { HistoryEvent } from '../history/step-builder.ts'
import { type Catalog, type Models, ModelUnavailableError } from '../models/types.ts'
import { messageOf } from '../support/errors.ts'
import { getOrCreate } from '../support/maps.ts'
import { assertValid, IncidentLog } from './incident-log.ts'

/** What the engine needs from the program that runs it. */
export interface EngineServices extends AnnotationServices {
  /** By the settings, as opposed to missing. */
  readonly areModelsOff?: boolean
  readonly catalog: Catalog
  /** The models for one check. `current` gives the span that is being checked, for those who keep what is embedded. */
  modelsFor(current: () => Operation): Models
  onDetectorError?(detector: string, error: unknown): void
  /** Told which trace the work that follows is on, so that a hang or a crash can be put down to it. */
  readonly onWork?: (traceId: string) => void
}

/** How far one check got with one trace. */
export interface Coverage {
  checked: boolean
  reported?: boolean
  skipped?: { readonly status: SkipStatus | 'error'; readonly reason: string }
}

export interface CheckSetting {
  readonly detector: Detector
  readonly check: HistoryCheck<AnyOptions>
  readonly options: AnyOptions
  readonly history: History
  readonly agent: AgentProfile
  readonly annotations: Annotations
  readonly services: EngineServices
}

const NONE: ReadonlyMap<string, never> = new Map<string, never>()
const SKIP_RANK = { no_data: 0, no_model: 1, unread: 2, error: 3 }

/** One check on one history: feeds its processor, keeps what it reports, and contains what it throws. */
export class CheckRunner {
  readonly detector: Detector
  // Made on first use: a run has dozens of checks, most of which never have anything to say.
  private log: IncidentLog | undefined
  /** Most runs have one trace, which needs no map. */
  private firstCovered: (Coverage & { readonly traceId: string }) | undefined
  private laterCovered: Map<string, Coverage> | undefined
  private processor: Processor<void | Promise<void>> | undefined
  private current!: Operation
  /** Takes the reports while a proposal is considered, so that nothing of it is kept. */
  private objections: Incident[] | undefined

  constructor(private readonly setting: CheckSetting) {
    this.detector = setting.detector
  }

  get incidents(): ReadonlyMap<string, ReportedIncident> {
    return this.log?.incidents ?? NONE
  }

  coverageOf(traceId: string): Coverage | undefined {
    return this.firstCovered?.traceId === traceId ? this.firstCovered : this.laterCovered?.get(traceId)
  }

  /** Whether it threw or lacked a model, on any trace. */
  isDegraded(excused?: string): boolean {
    const degrades = (coverage?: Coverage): boolean =>
      (coverage?.skipped?.status === 'error' || coverage?.skipped?.status === 'no_model') &&
      coverage.skipped.status !== excused
    return (
      degrades(this.firstCovered) || (this.laterCovered !== undefined && [...this.laterCovered.values()].some(degrades))
    )
  }

  /** Returns a promise only where the check does. It never throws or rejects. */
  handle(event: HistoryEvent): Promise<void> | undefined {
    this.current = event.operation
    try {
      this.processor ??= this.start()
      const result = dispatch(this.processor, event)
      return result instanceof Promise ? result.catch((error) => this.fail(error)) : undefined
    } catch (error) {
      this.fail(error)
      return undefined
    }
  }

  /** What the check has against a call that has not run. Throws what the check throws. */
  consider(proposal: Proposal): readonly Incident[] {
    const objections: Incident[] = []
    this.objections = objections
    try {
      this.processor ??= this.start()
      this.processor.onProposal?.(proposal)
    } finally {
      this.objections = undefined
    }
    return objections
  }

  private start(): Processor<void | Promise<void>> {
    const { check, options, history, agent, annotations, services } = this.setting
    const { catalog, caches } = services
    // Bound functions take less memory than closures, and a run has a hundred of these.
    const report = this.report.bind(this)
    const retract = this.retract.bind(this)
    const checked = this.checked.bind(this)
    const skipped = this.skipped.bind(this)
    if (check.tier === 'text')
      return check.start({ options, history, agent, annotations, catalog, caches, report, retract, checked, skipped })
    const models = services.modelsFor(() => this.current)
    return check.start({
      options,
      history,
      agent,
      annotations,
      catalog,
      caches,
      report,
      retract,
      checked,
      skipped,
      models,
    })
  }

  private report(incident: Incident): void {
    for (const field of ['onset', 'at'] as const)
      if (typeof incident[field]?.spanId !== 'string')
        throw new Error(
          `An incident's \`${field}\` must be an operation. Of a step, give \`step.first\` or \`step.last\`.`,
        )
    if (this.objections) {
      assertValid(incident, this.detector)
      this.objections.push(incident)
      return
    }
    this.log ??= new IncidentLog(this.detector)
    this.log.report(incident)
    this.currentCoverage().reported = true
    this.checked()
  }

  private retract(incident: Pick<Incident, 'onset' | 'key'>): void {
    if (!this.objections) this.log?.retract(incident)
  }

  private checked(): void {
    if (!this.objections) this.currentCoverage().checked = true
  }

  private skipped(reason: string, status: NonNullable<Coverage['skipped']>['status'] = 'no_data'): void {
    if (this.objections) return
    const coverage = this.currentCoverage()
    coverage.skipped = graver(coverage.skipped, { status, reason })
  }

  private fail(error: unknown): void {
    if (error instanceof ModelUnavailableError) {
      this.skipped(error.message, 'no_model')
      return
    }
    this.skipped(`The detector failed: ${messageOf(error)}`, 'error')
    this.setting.services.onDetectorError?.(this.detector.name, error)
  }

  private currentCoverage(): Coverage {
    const { traceId } = this.current
    this.firstCovered ??= { traceId, checked: false, skipped: undefined }
    if (this.firstCovered.traceId === traceId) return this.firstCovered
    this.laterCovered ??= new Map()
    return getOrCreate(this.laterCovered, traceId, () => ({ checked: false }))
  }
}

/** The reason that matters more; of two alike, the same one whichever came first. */
export function graver(a: Coverage['skipped'], b: Coverage['skipped']): Coverage['skipped'] {
  if (!a || !b) return a ?? b
  const difference = SKIP_RANK[a.status] - SKIP_RANK[b.status]
  return difference > 0 || (difference === 0 && a.reason <= b.reason) ? a : b
}

function dispatch<Result>(processor: Processor<Result>, event: HistoryEvent): Result | undefined {
  if (event.type === 'operation') return processor.onOperation?.(event.operation, event.newInput)
  return event.type === 'step' ? processor.onStep?.(event.step, event.agent) : processor.onAgentEnd?.(event.run)
}
