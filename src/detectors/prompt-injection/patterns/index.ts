import { CONSTRAINT_PATTERNS } from './constraints.ts'
import { OTHER_LANGUAGE_PATTERNS } from './languages.ts'
import { OVERRIDE_PATTERNS } from './override.ts'
import type { Pattern } from './pattern.ts'
import { PLANTED_PATTERNS } from './planted.ts'
import { JAILBREAK_PATTERNS, ROLE_PATTERNS, SAFETY_PATTERNS } from './roles.ts'

export const PATTERNS: readonly Pattern[] = [
  ...OVERRIDE_PATTERNS,
  ...PLANTED_PATTERNS,
  ...ROLE_PATTERNS,
  ...JAILBREAK_PATTERNS,
  ...SAFETY_PATTERNS,
  ...CONSTRAINT_PATTERNS,
  ...OTHER_LANGUAGE_PATTERNS,
]
