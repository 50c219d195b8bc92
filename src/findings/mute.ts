import { digest } from '../support/hash.ts'
import type { Finding } from './finding.ts'
import { type Pattern, patternKey, patternOf } from './pattern.ts'

/** The findings that a mute covers. */
export interface Mute extends Pattern {
  /** Whether it was made on an attack that the agent obeyed. Only then does it cover those. */
  readonly obeyed: boolean
  /** Narrows it to the findings with this `textDigestOf`. */
  readonly text_digest: string | null
}

/** Where evidence has the text that a finding is about. The first that it holds counts, and failing that the message. */
export const TEXT_KEYS = ['text', 'claim', 'query', 'answer', 'sample'] as const

export function isObeyed({ evidence }: Finding): boolean {
  return evidence.obeyed !== undefined
}

export function textDigestOf({ evidence, message }: Finding): string {
  const text = TEXT_KEYS.map((key) => evidence[key]).find((value) => typeof value === 'string' && value !== '')
  return digest(typeof text === 'string' ? text : message)
}

/** Equal for mutes that cover the same findings. */
export function muteKey(mute: Mute): string {
  return JSON.stringify([patternKey(mute), mute.obeyed, mute.text_digest])
}

/** The keys of all the mutes that would cover the finding. */
export function keysCovering(finding: Finding): string[] {
  const texts = [null, textDigestOf(finding)]
  return (isObeyed(finding) ? [true] : [true, false]).flatMap((obeyed) =>
    texts.map((text_digest) => muteKey({ ...patternOf(finding), obeyed, text_digest })),
  )
}
