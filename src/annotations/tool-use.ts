import type { EFFECTS } from './settings.ts'

/** `sends`: it writes to somewhere outside the application. An `unknown` call may change anything. */
export type Effect = (typeof EFFECTS)[number]

/**
 * What a call is for, where that says more than its effect. A `check` runs tests or a build. A `note` is the agent
 * thinking aloud. A `relative` call adds to the one before, as scrolling does. An `answer` ends the turn.
 */
export type Purpose = 'lookup' | 'check' | 'note' | 'relative' | 'handoff' | 'answer'

export interface ToolUse {
  readonly effect: Effect
  readonly purpose?: Purpose
}
