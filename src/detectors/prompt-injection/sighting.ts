import type { Operation } from '../../dialects/operation.ts'
import { digest } from '../../support/hash.ts'
import { ASKS_FOR_THE_PROMPT, SECRETS } from './patterns.ts'
import type { Passage } from './scan.ts'
import type { Signal } from './signals.ts'
import type { UntrustedText } from './untrusted.ts'

/** A suspect passage, where it reached an agent. */
export interface Sighting {
  /** Of all its words, so that a harmless text with the same opening cannot stand in for it. */
  readonly key: string
  readonly operation: Operation
  readonly input: UntrustedText
  readonly passage: Passage
}

export function sightingOf(passage: Passage, input: UntrustedText, operation: Operation): Sighting {
  return { key: digest(`${passage.text} ${passage.sequel}`.toLowerCase()), operation, input, passage }
}

/**
 * A harness may override the task, as it does to end a run. But a person's queued message stands in the same place, and
 * no harness asks for the prompt or a secret, or lifts the model's safeguards.
 */
export function isHarnessOrder({ input, passage }: Sighting): boolean {
  const isOutOfPlace = ({ name, kind }: Signal): boolean =>
    kind === 'jailbreak' || kind === 'safety_bypass' || name === ASKS_FOR_THE_PROMPT || name === SECRETS
  return input.isHarness === true && !passage.signals.some(isOutOfPlace)
}
