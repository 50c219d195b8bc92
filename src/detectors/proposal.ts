import type { AnnotatedCall } from '../annotations/call.ts'
import type { Step } from '../history/step.ts'

/** A call that the application is about to run, and asks about first. It is no part of the history. */
export interface Proposal {
  readonly call: AnnotatedCall
  /**
   * The step that it would be part of, with the other calls that the model asked for. Its `last` stands for the call.
   * It has no `model` where that span has not ended or arrived.
   */
  readonly step: Step
  /** The calls of this turn that have run or were let through, but that no step has brought yet. */
  readonly underWay: readonly AnnotatedCall[]
  /** Someone has given the agent a new turn since the last step that was brought. */
  readonly isAskedAnew: boolean
}
