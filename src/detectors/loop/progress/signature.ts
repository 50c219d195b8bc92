import type { AnnotatedCall } from '../../../annotations/call.ts'
import type { Step } from '../../../history/step.ts'
import type { Caches } from '../../../support/caches.ts'
import { digest } from '../../../support/hash.ts'
import { keyOf } from '../../../text/volatile.ts'

/** Where the input is not captured, a shorter answer ("yes", "positive") may be to another question each time. */
const MIN_BLIND_SPEECH = 20

/** Of a set of calls, or else of what was said. */
export function signatureOf(
  calls: readonly AnnotatedCall[],
  speech: string | undefined,
  caches: Caches,
): string | undefined {
  if (calls.length === 0) return speech === undefined ? undefined : keyOf(speech, caches)
  if (calls.length === 1) return calls[0]?.signature
  const signatures = calls.map(({ signature }) => signature)
  if (signatures.includes(undefined)) return undefined
  const distinct = [...new Set(signatures)]
  return distinct.length === 1 ? distinct[0] : digest(distinct.sort().join())
}

/** The words of a step whose calls were only planned are no output to compare. */
export function speechOf({ text, calls, model }: Step): string | undefined {
  const speech = text?.trim()
  if (!speech || calls.length > 0) return undefined
  return model?.input === undefined && speech.length < MIN_BLIND_SPEECH ? undefined : speech
}
