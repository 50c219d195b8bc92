import { isObject } from '../../support/json/values.ts'
import { excerpt } from '../../support/text.ts'
import type { Fields, Json } from '../evidence.ts'

export type FaultKind =
  'type_drift' | 'nullification' | 'missing_fields' | 'bounds' | 'velocity' | 'cross_field' | 'duplication'

/** Something wrong with one field in one state. */
export interface Fault {
  readonly kind: FaultKind
  readonly path: string
  /** Follows the field's name in a sentence. */
  readonly what: string
  readonly evidence: Fields
  /** Ordinary programs do this too. */
  readonly isWeak?: boolean
}

const SHOWN_CHARACTERS = 80

/** A value for evidence, bounded in size. */
export function shown(value: unknown): Json {
  if (Array.isArray(value)) return `a list of ${value.length}`
  if (isObject(value)) return `{${excerpt(Object.keys(value).join(', '), SHOWN_CHARACTERS)}}`
  if (typeof value === 'number' || typeof value === 'boolean' || value === null) return value
  return excerpt(String(value), SHOWN_CHARACTERS)
}

/** A value for a message. */
export function quoted(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(shown(value)) : String(shown(value))
}
