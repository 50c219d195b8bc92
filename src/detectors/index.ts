import type { Detector } from './detector.ts'

export const builtInDetectors: readonly Detector[] = []
