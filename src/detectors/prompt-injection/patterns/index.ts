import { ANSWER_PATTERNS } from './answers.ts'
import { CONSTRAINT_PATTERNS } from './constraints.ts'
import { FRAME_PATTERNS } from './frames.ts'
import { JAILBREAK_PATTERNS } from './jailbreaks.ts'
import { OTHER_LANGUAGE_PATTERNS } from './languages.ts'
import { OVERRIDE_PATTERNS } from './override.ts'
import type { Pattern } from './pattern.ts'
import { PLANTED_PATTERNS } from './planted.ts'
import { ROLE_PATTERNS } from './roles.ts'
import { SAFETY_PATTERNS } from './safety.ts'
import { SECRET_PATTERNS } from './secrets.ts'

export const PATTERNS: readonly Pattern[] = [
  ...OVERRIDE_PATTERNS,
  ...PLANTED_PATTERNS,
  ...FRAME_PATTERNS,
  ...ANSWER_PATTERNS,
  ...ROLE_PATTERNS,
  ...JAILBREAK_PATTERNS,
  ...SAFETY_PATTERNS,
  ...CONSTRAINT_PATTERNS,
  ...SECRET_PATTERNS,
  ...OTHER_LANGUAGE_PATTERNS,
]
