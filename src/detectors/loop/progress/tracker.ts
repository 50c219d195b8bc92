import type { AnnotatedCall } from '../../../annotations/call.ts'
import { isTelling, wentWrong } from '../../../annotations/call.ts'
import type { Familiarity } from '../../../annotations/novelty.ts'
import { wasGated } from '../../../annotations/refusal.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { Step } from '../../../history/step.ts'
import { spansOf } from '../../../history/step.ts'
import { fitted } from '../../../support/arrays.ts'
import { perObject } from '../../../support/caches.ts'
import { getOrCreate } from '../../../support/maps.ts'
import { formatCount } from '../../../support/text.ts'
import type { Context } from '../../detector.ts'
import type { Proposal } from '../../proposal.ts'
import type { LoopOptions } from '../options.ts'
import { Pace } from './pace.ts'
import { signatureOf, speechOf } from './signature.ts'
import { StateProgress } from './state-progress.ts'
import { Tasks } from './tasks.ts'
import { familiarityOf, type TrackedStep } from './tracked-step.ts'

type LoopContext = Pick<Context<LoopOptions>, 'options' | 'annotations' | 'caches'>

/** Judges each step of one agent by what it brought. */
class Tracker {
  readonly steps: TrackedStep[] = []
  private readonly tasks: Tasks
  private readonly state: StateProgress
  private readonly pace: Pace
  private readonly actions = new Set<string>()

  constructor(private readonly context: LoopContext) {
    this.tasks = new Tasks(context.caches)
    this.state = new StateProgress(context.options.state_changes, context.caches)
    this.pace = new Pace(context.options.pause_seconds * 1000)
  }

  observe(operation: Operation): void {
    this.state.observe(operation)
    this.tasks.observe(operation)
  }

  add(step: Step): TrackedStep {
    const { options, annotations, caches } = this.context
    const previous = this.steps.at(-1)
    const position = step.index
    const made = this.callsOf(step)
    const calls = distinctOf(made.filter(({ name }) => !options.ignore_tools.includes(name)))
    const novelties =
      step.calls.length > 0 || step.retrieval ? calls.map((call) => annotations.novelty(step, call)) : []
    const task = this.tasks.read(step, annotations.inputs(step))
    const hasNewInput = this.state.take() || task.isNew
    const startsAfresh = this.pace.pauses(step, made) || hasNewInput
    const changed = startsAfresh || calls.some((call, index) => mayChange(call) && !novelties[index]?.isRepeat)
    const lastChange = changed ? position : (previous?.lastChange ?? -1)
    let hasNewContent = false
    const hasNewView = !task.isCompacted && annotations.hasNewView(step)
    let learned = task.hasNews
    for (const [index, call] of calls.entries()) {
      if (novelties[index]?.isRepeat ?? true) continue
      const lesson = this.lessonOf(call, familiarityOf({ novelties, lastChange }, index))
      hasNewContent ||= lesson === 'content'
      learned ||= lesson !== 'none'
    }
    for (const { action } of calls) if (action.key) this.actions.add(action.key)
    const speech = made.length === 0 ? speechOf(step) : undefined
    const tracked = {
      position,
      first: step.first,
      at: step.last,
      spanIds: [step.first.spanId],
      billed: spansOf(step),
      label: `step ${formatCount(position + 1)}`,
      calls: fitted(calls),
      speech,
      signature: signatureOf(calls, speech, caches),
      idleMs: step.idleMs,
      userTurn: task.userTurn,
      novelties,
      hasNewContent,
      hasNewView,
      isNewsOnlyView: hasNewView && !changed && !learned,
      hasNewInput,
      hasDoubtfulInput: task.isDoubtful,
      startsAfresh,
      lastFreshStart: startsAfresh ? position : (previous?.lastFreshStart ?? -1),
      lastChange,
      lastCompaction: task.isCompacted ? position : (previous?.lastCompaction ?? -1),
      lastNews: changed || learned || hasNewView ? position : (previous?.lastNews ?? -1),
    }
    this.steps.push(tracked)
    return tracked
  }

  /** Whether a call that has not run comes after new input, a pause, or a call that may change its result. */
  excuses({ call, step, underWay, isAskedAnew }: Proposal, isRepeat: (call: AnnotatedCall) => boolean): boolean {
    const beside = [...step.calls.map((each) => this.context.annotations.call(each, step.model)), ...underWay]
    const others = beside.filter((other) => !isRepeat(other))
    return isAskedAnew || others.some(mayChange) || this.pace.wouldPause(step, [call, ...others])
  }

  private callsOf(step: Step): readonly AnnotatedCall[] {
    const { annotations } = this.context
    const { model, calls, text } = step
    if (model?.error && calls.length === 0 && text === undefined)
      return [annotations.call({ name: model.model ?? model.name, error: model.error, ran: true, source: model })]
    return annotations.calls(step).filter(({ outcome }) => outcome !== 'never_ran')
  }

  /** What a call that is no plain repeat told the agent. A `fact` is a short reply, or that a new place holds nothing. */
  private lessonOf(call: AnnotatedCall, { seen }: Familiarity): 'content' | 'fact' | 'none' {
    const { action, signature, effect, purpose, isEmpty, isCut } = call
    if (wasGated(call)) return 'none'
    if (action.key !== undefined && this.actions.has(action.key) && signature !== undefined) return 'content'
    if (effect === 'nothing' || (wentWrong(call) && purpose !== 'check')) return 'none'
    if (!isEmpty && (seen < this.context.options.known_share || isCut)) return 'content'
    return isEmpty || !isTelling(call) ? 'fact' : 'none'
  }
}

/** What is not known to be a failure or a look may have changed something. */
function mayChange(call: AnnotatedCall): boolean {
  return !wentWrong(call) && call.effect !== 'reads' && call.effect !== 'nothing'
}

function distinctOf(calls: readonly AnnotatedCall[]): readonly AnnotatedCall[] {
  if (calls.length <= 1) return calls
  // The first of equal calls is the one that is no repeat.
  return [...new Map(calls.toReversed().map((call) => [call.signature ?? call, call])).values()].reverse()
}

/** By a history's first step, which is a new object whenever its past changes. */
const trackersOf = perObject((_first: Step) => new Map<LoopOptions, Tracker>())

/** The progress of one agent, for checks that walk its history at their own pace. Whichever is ahead does the work. */
export class Progress {
  private tracker: Tracker | undefined
  private sinceLastStep: Operation[] = []

  constructor(private readonly context: LoopContext) {}

  observe(operation: Operation): void {
    this.sinceLastStep.push(operation)
  }

  excuses(proposal: Proposal, isRepeat: (call: AnnotatedCall) => boolean): boolean {
    return this.tracker?.excuses(proposal, isRepeat) ?? true
  }

  track(step: Step): TrackedStep {
    const { options, caches } = this.context
    this.tracker ??= getOrCreate(trackersOf(step, caches), options, () => new Tracker(this.context))
    const operations = this.sinceLastStep
    this.sinceLastStep = []
    const known = this.tracker.steps[step.index]
    if (known) return known
    for (const operation of operations) this.tracker.observe(operation)
    return this.tracker.add(step)
  }
}
