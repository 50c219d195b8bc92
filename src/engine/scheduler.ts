import type { Clock } from '../support/clock.ts'
import { SerialTask } from '../support/serial-task.ts'
import type { Run, RunReport } from './run.ts'

/** How long one run may hold the event loop. */
const SLICE_MS = 15
/** And how long many small ones may. An export needs some twenty turns of the loop to become a stored finding. */
const YIELD_MS = 3
/** Taking turns after every slice would leave all the runs of a backlog half done, and none reported. */
const SLICES_IN_A_TURN = 4
/** After a check that took longer than a slice, a run rests for this many times as long. */
const REST_FACTOR = 2
const EVENTS_BETWEEN_CLOCK_READINGS = 8
/** A run of up to this many spans is cheap to check in one go, even from its start. */
const SMALL_RUN_SPANS = 200
/** Far more than there are workers, so that the runs' searches share their inserts. */
const MODEL_RUNS_AT_ONCE = 32
const MODEL_EVENTS_IN_A_TURN = 64

interface Effort {
  spentMs: number
  restUntil: number
}

/** Shares time among the runs that are going on: text checks at once and in turns, model checks as they can. */
export class Scheduler {
  droppedWithModelWork = 0
  private readonly textQueue = new Set<Run>()
  /** Those of the text queue that may be looping. */
  private readonly suspects = new Set<Run>()
  private readonly modelQueue = new Set<Run>()
  private readonly withModels = new Map<Run, Promise<void>>()
  private readonly efforts = new WeakMap<Run, Effort>()
  /** Each with what cancels its waking. */
  private readonly resting = new Map<Run, () => void>()
  private readonly textTask: SerialTask
  private modelSliceEndsAt = 0
  private nextModelSlice: Promise<void> | undefined
  private isStopped = false

  constructor(
    private readonly clock: Clock,
    private readonly onReport: (report: RunReport, run: Run) => void,
    /** With the run whose checks threw it, if any did. */
    private readonly onError: (error: unknown, run?: Run) => void,
    /** Such a run gets its text checks, but neither reports nor starts model checks until it is scheduled again. */
    private readonly isHeldBack: (run: Run) => boolean = () => false,
  ) {
    this.textTask = new SerialTask(() => this.checkTexts(), onError)
  }

  /** The runs whose model checks lag. */
  get modelBacklog(): number {
    return this.modelQueue.size + this.withModels.size
  }

  /** A suspect does not wait for the backlog, since a loop costs money for as long as it goes unseen. */
  schedule(run: Run, { isSuspect = false } = {}): void {
    if (this.resting.has(run)) return
    const restMs = this.restLeftMs(run)
    if (restMs > 0)
      this.resting.set(
        run,
        this.clock.after(restMs, () => this.wake(run)),
      )
    else this.wake(run)
    if (isSuspect && this.textQueue.has(run)) this.suspects.add(run)
  }

  /** Like `schedule`, but reports before it returns, unless the run is large and its past has changed. */
  checkNow(run: Run): void {
    const isSmall = run.history.events.length <= SMALL_RUN_SPANS
    if (isSmall) this.takeTurn(run, Number.POSITIVE_INFINITY)
    else if (this.restLeftMs(run) > 0) this.schedule(run)
    else this.takeTurn(run)
    if (this.textQueue.size > 0) this.textTask.request()
  }

  /** Lets go of a run that has left memory. */
  forget(run: Run): void {
    if (run.hasModelWork) this.droppedWithModelWork++
    this.modelQueue.delete(run)
  }

  /** Gives up the backlog, which would otherwise keep a stopping process alive until it was done. */
  stop(): void {
    this.isStopped = true
    this.textQueue.clear()
    this.suspects.clear()
    this.modelQueue.clear()
  }

  async finishText(): Promise<void> {
    while (this.textTask.isBusy || this.resting.size > 0) {
      for (const run of [...this.resting.keys()]) this.wake(run)
      await this.textTask.idle()
    }
  }

  async finishAll(): Promise<void> {
    await this.finishText()
    while (this.withModels.size > 0) {
      await Promise.all(this.withModels.values())
      await this.finishText()
    }
  }

  private restLeftMs(run: Run): number {
    return (this.efforts.get(run)?.restUntil ?? 0) - this.clock.now()
  }

  private wake(run: Run): void {
    this.resting.get(run)?.()
    this.resting.delete(run)
    if (this.isStopped) return
    this.textQueue.add(run)
    this.textTask.request()
  }

  private async checkTexts(): Promise<void> {
    let yieldAt = this.clock.now() + YIELD_MS
    for (const run of this.inTurn()) {
      for (let slices = 0; slices < SLICES_IN_A_TURN && this.textQueue.delete(run); slices++) {
        this.suspects.delete(run)
        try {
          this.takeTurn(run)
        } catch (error) {
          this.onError(error, run)
        }
        if (this.clock.now() < yieldAt) continue
        await this.clock.nextTurn()
        yieldAt = this.clock.now() + YIELD_MS
      }
    }
  }

  /** Suspects get every other turn, so that however many there are, the rest go on. */
  private *inTurn(): Generator<Run> {
    // A run that is added again goes to the end, and this loop still reaches it.
    for (const run of this.textQueue) {
      const [suspect] = this.suspects
      if (suspect) yield suspect
      yield run
    }
  }

  private takeTurn(run: Run, sliceMs = SLICE_MS): void {
    const startedAt = this.clock.now()
    let events = 0
    const isDone = run.checkText(
      () => ++events % EVENTS_BETWEEN_CLOCK_READINGS === 0 && this.clock.now() - startedAt > sliceMs,
    )
    const now = this.clock.now()
    const spentMs = (this.efforts.get(run)?.spentMs ?? 0) + now - startedAt
    if (!isDone) {
      this.efforts.set(run, { spentMs, restUntil: 0 })
      this.textQueue.add(run)
      return
    }
    // Resting lets the late spans of a large run gather, so that it is checked again once for many of them.
    this.efforts.set(run, {
      spentMs: 0,
      restUntil: run.wasRewritten && spentMs > SLICE_MS ? now + REST_FACTOR * spentMs : 0,
    })
    this.report(run)
    if (run.hasTextWork) this.schedule(run)
    this.queueModels(run)
  }

  private report(run: Run): void {
    if (!this.isHeldBack(run)) this.onReport(run.report(), run)
  }

  private queueModels(run: Run): void {
    if (this.isStopped) return
    if (run.hasModelWork && !this.withModels.has(run) && !this.isHeldBack(run)) this.modelQueue.add(run)
    this.startModelTurns()
  }

  /**
   * They go on beside the text checks. Most steps need no model, and cost little while their texts are in the caches. A
   * run that lags until it leaves memory has to be read and checked all over again.
   */
  private startModelTurns(): void {
    for (const next of this.modelQueue) {
      if (this.withModels.size >= MODEL_RUNS_AT_ONCE) break
      this.modelQueue.delete(next)
      this.withModels.set(next, this.takeModelTurn(next))
    }
  }

  /** Most steps need no model and so never wait. All runs' together get one short slice in each turn of the event loop. */
  private readonly giveWay = (): Promise<void> | undefined => {
    if (this.clock.now() < this.modelSliceEndsAt) return undefined
    this.nextModelSlice ??= this.clock.nextTurn().then(() => {
      this.nextModelSlice = undefined
      this.modelSliceEndsAt = this.clock.now() + YIELD_MS
    })
    return this.nextModelSlice
  }

  private async takeModelTurn(run: Run): Promise<void> {
    try {
      await this.clock.nextTurn()
      if (!this.isHeldBack(run)) await run.checkModels(MODEL_EVENTS_IN_A_TURN, this.giveWay)
      this.report(run)
    } catch (error) {
      this.onError(error, run)
    }
    this.withModels.delete(run)
    this.queueModels(run)
  }
}
