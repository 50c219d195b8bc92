import { z } from 'zod'
import type { Detector } from '../detectors/detector.ts'
import type { DetectorPlan, PlannedDetector } from '../detectors/plan.ts'
import { planDetector } from '../detectors/trial.ts'
import { UserError } from '../support/errors.ts'
import { suggestion } from '../support/suggest.ts'
import { mergeSettings, type Settings } from './merge.ts'
import { validate } from './validate.ts'

export const overridesSchema = z
  .array(
    z
      .strictObject({
        service: z.string().optional().describe('The `service.name` that it applies to.'),
        agent: z.string().optional().describe('The agent that it applies to.'),
        detectors: z.record(z.string(), z.unknown()).describe('As the `detectors` section.'),
      })
      .refine(({ service, agent }) => service !== undefined || agent !== undefined, 'name a service or an agent'),
  )
  .default([])
  .describe('Detector options for one service or agent. Where several apply, the later one wins.')

export type Override = z.output<typeof overridesSchema>[number]

export function detectorsSchema(detectors: readonly Detector[]): z.ZodObject {
  const enabled = z.boolean().default(true).describe('Whether it runs.')
  const sections = detectors.map(({ name, options }) => [name, options.safeExtend({ enabled }).prefault({})])
  return z.strictObject(Object.fromEntries(sections))
}

export interface PlanSettings {
  readonly detectors: readonly Detector[]
  /** The `detectors` section, valid or not. */
  readonly options: Settings
  readonly overrides: readonly Override[]
  /** If given, exactly these run, whatever `enabled` says. */
  readonly only?: readonly string[]
  /** For error messages. */
  readonly source?: string
}

export function createPlan({ detectors, options, overrides, only, source = 'The config' }: PlanSettings): DetectorPlan {
  const names = detectors.map(({ name }) => name)
  const unknown = only?.find((name) => !names.includes(name))
  if (unknown !== undefined) throw new UserError(`Unknown detector "${unknown}". ${suggestion(unknown, names)}`)
  const schema = detectorsSchema(detectors)
  const plans = new Map<string, readonly PlannedDetector[]>()

  function planWith(indexes: readonly number[]): readonly PlannedDetector[] {
    const known = plans.get(indexes.join())
    if (known) return known
    const merged = mergeSettings(options, ...indexes.map((index) => overrides[index]?.detectors ?? {}))
    const place = indexes.length > 0 ? ['overrides', indexes.join('+'), 'detectors'] : ['detectors']
    const sections = validate(schema, merged, () => source, place) as Record<string, Settings>
    const planned = detectors.flatMap((detector) => {
      const { enabled, ...own } = sections[detector.name] ?? {}
      return (only ? only.includes(detector.name) : enabled) ? [planDetector(detector, own)] : []
    })
    plans.set(indexes.join(), planned)
    return planned
  }

  const plan: DetectorPlan = {
    detectors,
    for: (service, agent) =>
      planWith(
        overrides.flatMap((override, index) => {
          const applies = (override.service ?? service) === service && (override.agent ?? agent) === agent
          return applies ? [index] : []
        }),
      ),
  }
  // Every combination that can apply is tried now, so that a mistake shows at the start and not in mid-run.
  for (const service of new Set(['', ...overrides.map((override) => override.service ?? '')]))
    for (const agent of new Set([undefined, ...overrides.map((override) => override.agent)])) plan.for(service, agent)
  return plan
}
