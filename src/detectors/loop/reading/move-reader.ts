import { type Action, actionOf, isTelling } from '../../../annotations/call.ts'
import { KnownContent, UNFAMILIAR } from '../../../annotations/novelty.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { Step } from '../../../history/step.ts'
import { mapDefined } from '../../../support/arrays.ts'
import { digest } from '../../../support/hash.ts'
import { formatCount } from '../../../support/text.ts'
import { keyOf } from '../../../text/volatile.ts'
import type { LoopOptions } from '../options.ts'
import { Inputs } from './inputs.ts'
import type { Deed, Move } from './move.ts'
import { Pace } from './pace.ts'
import { StateProgress } from './state-progress.ts'
import { type Turn, Turns } from './turns.ts'

/** Where the input is not captured, a shorter answer ("yes", "positive") may be to another question each time. */
const MIN_BLIND_SPEECH = 20

export function signatureOf(actions: readonly Action[], speech: string | undefined): string | undefined {
  if (actions.length === 0) return speech === undefined ? undefined : keyOf(speech)
  if (actions.length === 1) return actions[0]?.signature
  const signatures = actions.map(({ signature }) => signature)
  if (signatures.includes(undefined)) return undefined
  const distinct = [...new Set(signatures)]
  return distinct.length === 1 ? distinct[0] : digest(distinct.sort().join())
}

export function spendersOf({ first, calls }: Step): Operation[] {
  return [first].concat(
    mapDefined(calls, ({ source }) => (source?.kind === 'tool' && source !== first ? source : undefined)),
  )
}

function distinctOf(actions: readonly Action[]): readonly Action[] {
  if (actions.length <= 1) return actions
  return [...new Map(actions.map((action) => [action.signature ?? action, action])).values()]
}

/** Reads one agent's steps as moves. */
export class MoveReader {
  private readonly turns = new Turns()
  private readonly inputs = new Inputs()
  private readonly content = new KnownContent()
  private readonly state: StateProgress
  private readonly pace: Pace
  private readonly requests = new Set<string>()
  private readonly signatures = new Set<string>()
  private previous: Move | undefined

  constructor(private readonly options: LoopOptions) {
    this.state = new StateProgress(options.state_changes)
    this.pace = new Pace(options.pause_seconds * 1000)
  }

  observe(operation: Operation): void {
    this.state.observe(operation)
    this.inputs.observe(operation)
  }

  /** The moves that are complete with this step: usually its own. */
  read(step: Step): Move[] {
    return this.turns.add(step).map((turn) => {
      this.previous = this.moveOf(turn)
      return this.previous
    })
  }

  private moveOf({ step, at, calls, prompt }: Turn): Move {
    const { previous } = this
    const position = previous ? previous.position + 1 : 0
    const actions = calls.map(actionOf)
    const watched = actions.filter(({ tool }) => !this.options.ignore_tools.includes(tool))
    const speech = calls.length === 0 ? speechOf(step) : undefined

    const atWork = previous !== undefined && previous.deeds.length > 0 && previous.at.traceId === step.first.traceId
    const hasNewTask = this.inputs.hasNewTask(step, prompt, { atWork })
    const startsAfresh = [hasNewTask, this.pace.pauses(step, actions), this.state.take()].includes(true)
    const changed = startsAfresh || watched.some((action) => this.changes(action))
    if (changed) this.content.forget()
    const deeds = distinctOf(watched).map((action) => this.deedOf(action))
    const learned = this.inputs.hasNews(step) || deeds.some(({ isNews }) => isNews)
    for (const { request, signature } of deeds) {
      if (request) this.requests.add(request)
      if (signature) this.signatures.add(signature)
    }
    return {
      position,
      step,
      first: step.first,
      at,
      spanIds: [step.first.spanId],
      spenders: spendersOf(step),
      label: `step ${formatCount(position + 1)}`,
      deeds,
      speech,
      signature: signatureOf(deeds, speech),
      userTurn: atWork && !hasNewTask ? undefined : prompt,
      startsAfresh,
      lastFreshStart: startsAfresh ? position : (previous?.lastFreshStart ?? -1),
      lastChange: changed ? position : (previous?.lastChange ?? -1),
      lastNews: changed || learned ? position : (previous?.lastNews ?? -1),
    }
  }

  private deedOf(action: Action): Deed {
    const { request, signature, effect, verdict, answerLeaves, fields } = action
    const isRetry = signature !== undefined && this.signatures.has(signature)
    const familiarity = effect === 'write' ? UNFAMILIAR : this.content.add(answerLeaves, fields, { isRetry })
    const hasNewResult = request !== undefined && this.requests.has(request) && signature !== undefined && !isRetry
    const canTeach = !isRetry && effect !== 'note' && (verdict !== 'failed' || effect === 'check')
    const isUnseen = verdict !== 'nothing' && familiarity.seen < this.options.known_share
    const hasNewContent = hasNewResult || (canTeach && isUnseen)
    const isNews = hasNewContent || (canTeach && (verdict === 'nothing' || !isTelling(action)))
    return { familiarity, isNews, hasNewContent, ...action }
  }

  /** What is not known to be a repeat, a failure or a look may have changed something. */
  private changes({ effect, verdict, signature }: Action): boolean {
    if (verdict === 'failed' || effect === 'read' || effect === 'check' || effect === 'note') return false
    return signature === undefined || !this.signatures.has(signature)
  }
}

/** The words of a step whose calls were only planned are no output to compare. */
export function speechOf({ text, calls, model }: Step): string | undefined {
  const speech = text?.trim()
  if (!speech || calls.length > 0) return undefined
  return model?.input === undefined && speech.length < MIN_BLIND_SPEECH ? undefined : speech
}
