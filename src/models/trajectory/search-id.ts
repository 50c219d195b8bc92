import { digest } from '../../support/hash.ts'
import type { SearchInputs } from './types.ts'

/** Stored searches are audited against it, so it never changes. */
export function searchId(inputs: SearchInputs): string {
  const { previous, traceId, spanId, model, epsilon, maxError, firstStep, texts } = inputs
  // ClickHouse may read the last bit of a double differently.
  const limits = [epsilon, maxError].map(Math.fround)
  return digest(JSON.stringify([previous, traceId, spanId, model, limits, firstStep, texts]))
}
