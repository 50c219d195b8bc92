import type { VNode } from 'preact'
import type { Fields } from '../../../detectors/evidence.ts'

export interface ViewProps {
  readonly evidence: Fields
  /** Gives a button that shows the step with this span, if the run has one. */
  readonly jumpTo: (spanId: string) => VNode | null
}

/** A way to show one type of evidence. A user's detector may leave out any field. */
export interface View {
  /** The keys that need not be listed beneath it. */
  readonly shows: readonly string[]
  /** The detector's own workings, which say nothing to a reader. The API has them. */
  readonly hides?: readonly string[]
  readonly Component: (props: ViewProps) => VNode
}
