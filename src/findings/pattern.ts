import type { Finding } from './finding.ts'

/** What recurring findings have in common. They are grouped by it, and muted by it. */
export type Pattern = Pick<Finding, 'detector' | 'kind' | 'service' | 'subject'>

export function patternOf({ detector, kind, service, subject }: Pattern): Pattern {
  return { detector, kind, service, subject }
}

/** Equal for equal patterns, also after storage has replaced lone surrogates. */
export function patternKey({ detector, kind, service, subject }: Pattern): string {
  return JSON.stringify([detector, kind, service, subject ?? ''].map((part) => part.toWellFormed()))
}
