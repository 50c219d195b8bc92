import { z } from 'zod'
import type { Config } from '../config/load.ts'
import { SEVERITIES } from '../detectors/incident.ts'
import { dimensionName } from '../dialects/dimensions.ts'
import type { PageLinks } from '../outputs/page-links.ts'
import type { FindingFilter, Store } from '../store/index.ts'
import { parseMoment } from '../support/time.ts'

export interface ToolContext {
  readonly config: Config
  readonly store: Store
  readonly links: PageLinks
  /** Aborts when the client gives up. */
  readonly signal: AbortSignal
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string
  readonly description: string
  readonly input: Input
  /** Gives the data of the reply. */
  run(input: z.output<Input>, context: ToolContext): Promise<unknown>
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool as unknown as Tool

const TIME_FORMS = 'How long ago (30m, 12h, 7d), or a time in ISO 8601.'
const moment = z
  .string()
  .refine((text) => parseMoment(text, Date.now()) !== undefined, TIME_FORMS)
  .optional()
  .describe(TIME_FORMS)
const name = z.string().optional()

export const scopeInput = z.strictObject({
  since: moment,
  until: moment,
  service: name,
  agent: name,
  dimensions: z
    .record(dimensionName, z.string())
    .optional()
    .describe('Values that a run must have, such as {"version": "1.4", "environment": "production"}.'),
})

export const filterInput = scopeInput.extend({
  severity: z.enum(SEVERITIES).optional().describe('This or worse.'),
  detector: name,
  kind: name,
  subject: name.describe('The tool, model or field that a finding is about.'),
})

/** What users have marked wrong or muted is left out. */
export function filterOf(input: z.output<typeof filterInput>): FindingFilter {
  const { service, agent, dimensions, detector, kind, subject, severity: minSeverity } = input
  const [since, until] = [input.since, input.until].map((text) => (text ? parseMoment(text, Date.now()) : undefined))
  return { since, until, service, agent, dimensions, detector, kind, subject, minSeverity, withoutDismissed: true }
}
