import type { VNode } from 'preact'
import type { Fields } from './values.tsx'

export interface ViewProps {
  readonly evidence: Fields
  /** Gives a button that shows the step with this span, if the run has one. */
  readonly jumpTo: (spanId: string) => VNode | null
}

/** A way to show one shape of evidence. Going by shape, it serves a user's own detectors too. */
export interface View {
  fits(evidence: Fields): boolean
  /** The keys that need not be listed beneath it. */
  readonly shows: readonly string[]
  readonly Component: (props: ViewProps) => VNode
}
