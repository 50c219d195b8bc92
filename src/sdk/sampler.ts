interface Sampler<Given extends unknown[], Result> {
  shouldSample(...given: Given): Result
  toString(): string
}

// OpenTelemetry's `SamplingDecision`, which is the same in versions 1 and 2.
const NOT_RECORD = 0
const RECORD = 1

/** Makes a sampler record the spans that it drops. They are then checked, and still not exported. */
export function recordingAll<Given extends unknown[], Result extends { readonly decision: number }>(
  sampler: Sampler<Given, Result>,
): Sampler<Given, Result> {
  return {
    shouldSample(...given) {
      const result = sampler.shouldSample(...given)
      return result.decision === NOT_RECORD ? { ...result, decision: RECORD } : result
    },
    toString: () => `RecordingAll{${sampler.toString()}}`,
  }
}
