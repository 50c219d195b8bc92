import type { Dialect } from '../dialect.ts'

/** Where several match one span, the later ones win. */
export const FRAMEWORKS: readonly Dialect[] = []
