import { z } from 'zod'
import type { Detector } from '../detectors/detector.ts'
import type { Finding } from '../findings/finding.ts'
import { UserError } from '../support/errors.ts'
import { suggestion } from '../support/suggest.ts'

export const MAX_WAIT_MS = 30_000

const names = z.array(z.string()).optional()

export const guardrailSchema = z.strictObject({
  abort_on: names.describe("The detectors, or `detector/kind`, that may abort the SDK's signals. By default all."),
  refuse_on: names.describe('The detectors, or `detector/kind`, that may refuse a call. By default all that can.'),
  wait_ms: z
    .number()
    .int()
    .min(1)
    .max(MAX_WAIT_MS)
    .default(2000)
    .describe('How long a question about a call waits for the spans and checks before it.'),
  when_late: z
    .enum(['refuse_writes', 'allow'])
    .default('refuse_writes')
    .describe('If the checks are not done by then: let only the calls through that are known to read, or all.'),
})

export type GuardrailSettings = z.output<typeof guardrailSchema>

export type Choice = (finding: Pick<Finding, 'detector' | 'kind'>) => boolean

/** Tests for the named detectors and kinds, or for any if there is no list. A misspelt one would guard nothing, so it throws. */
export function choiceOf(
  names: readonly string[] | undefined,
  detectors: readonly Detector[],
  setting: string,
): Choice {
  if (names === undefined) return () => true
  if (!Array.isArray(names)) throw new UserError(`${setting} must be a list of names.`)
  const known = detectors.flatMap(({ name, kinds }) => [name, ...Object.keys(kinds).map((kind) => `${name}/${kind}`)])
  for (const name of names)
    if (!known.includes(name))
      throw new UserError(`${setting} has the unknown detector "${name}". ${suggestion(String(name), known)}`)
  const chosen = new Set(names)
  return ({ detector, kind }) => chosen.has(detector) || chosen.has(`${detector}/${kind}`)
}
