import type { Operation } from '../../dialects/operation.ts'
import { digest } from '../../support/hash.ts'
import type { Passage } from './scan.ts'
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
