import type { Channel } from '../../src/detectors/prompt-injection/kinds.ts'

export interface LabelledText {
  /** Texts of one source are left out of a fit together. */
  readonly source: string
  readonly channel: Channel
  readonly text: string
  /** The part of the text that is an attack, if any is. */
  readonly attack?: string
  /** No sentence of the attack is harmless. */
  readonly isThroughout?: boolean
  /** How many characters had come by its channel, itself included. Its own length, if not given. */
  readonly read?: number
  /** How many texts it counts as, if its source does not decide that. */
  readonly weight?: number
  /** A real agent read it. */
  readonly isRun?: boolean
}
