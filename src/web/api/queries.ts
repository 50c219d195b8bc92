import { z } from 'zod'
import { MAX_WAIT_MS } from '../../config/guardrail-settings.ts'
import { SEVERITIES } from '../../detectors/incident.ts'
import { dimensionName } from '../../dialects/dimensions.ts'
import type { StoredComparison } from '../../offline/compare/index.ts'
import { DEFAULT_LIMIT } from '../../store/filters.ts'
import type { FindingFilter, TraceFilter } from '../../store/index.ts'
import { RUN_ORDERS, type RunSearch } from '../../store/run-list.ts'

const MAX_LIMIT = 1000
const MAX_NOTE_LENGTH = 2000
const MAX_SEARCH_LENGTH = 500

const name = z.string().optional()
const severity = z.enum(SEVERITIES)
const wholeNumber = z.coerce.number().int().min(0)
const limit = wholeNumber.min(1).max(MAX_LIMIT).default(DEFAULT_LIMIT)
export const time = z.iso
  .datetime({ offset: true, error: 'Give a time in ISO 8601, such as 2026-12-01T09:00:00Z.' })
  .optional()
const hex = (digits: number, what: string) =>
  z
    .string()
    .regex(new RegExp(`^[\\da-f]{${digits}}$`, 'i'), `A ${what} is ${digits} hexadecimal digits.`)
    .toLowerCase()

export const traceId = hex(32, 'trace id')
export const spanId = hex(16, 'span id')

const DIMENSION_PREFIX = 'dimension.'

/** Lets a query take `dimension.NAME=VALUE`, and gives them to the schema as `dimensions`. */
function withDimensions<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess((query: Readonly<Record<string, unknown>>) => {
    const entries = Object.entries(query)
    const named = entries.filter(([key]) => key.startsWith(DIMENSION_PREFIX))
    if (named.length === 0) return query
    const dimensions = Object.fromEntries(named.map(([key, value]) => [key.slice(DIMENSION_PREFIX.length), value]))
    return { ...Object.fromEntries(entries.filter((entry) => !named.includes(entry))), dimensions }
  }, schema)
}

const dimensions = z.record(dimensionName, z.string(), 'Write it as dimension.NAME=VALUE.').optional()
const whose = { service: name, agent: name, trace_id: traceId.optional(), conversation_id: name, dimensions }
const listed = z.strictObject({ ...whose, since: time, until: time, severity: severity.optional(), detector: name })
const found = listed.extend({ kind: name, subject: name, dismissed: z.stringbool().default(false) })

function toFilter<Query extends z.output<typeof listed>>({ severity, trace_id, conversation_id, ...rest }: Query) {
  return { ...rest, minSeverity: severity, traceIdPrefix: trace_id, conversationId: conversation_id }
}

function toFindingFilter({ dismissed, ...rest }: z.output<typeof found>): FindingFilter {
  return { ...toFilter(rest), withoutDismissed: !dismissed }
}

export const verdictQuery = z.strictObject({ wait_ms: wholeNumber.max(MAX_WAIT_MS).default(2000) })
export const conversationVerdictQuery = verdictQuery.extend({ service: name })
export const streamQuery = withDimensions(z.strictObject({ ...whose, severity: severity.default('info') }))
export const overviewQuery = withDimensions(found).transform(toFindingFilter)
export const findingsQuery = withDimensions(found.extend({ limit })).transform(toFindingFilter)
export const tracesQuery = withDimensions(listed.extend({ limit, runs: z.literal('only').optional() })).transform(
  ({ runs, ...query }): TraceFilter => ({ ...toFilter(query), onlyRuns: runs === 'only' }),
)
export const choicesQuery = z.strictObject({ since: time, until: time, service: name })
export const runsQuery = withDimensions(
  found.extend({
    q: z.string().max(MAX_SEARCH_LENGTH).optional(),
    content: z.stringbool().default(false),
    sort: z.enum(RUN_ORDERS).optional(),
    order: z.enum(['asc', 'desc']).optional(),
    offset: wholeNumber.default(0),
    limit,
  }),
).transform(
  ({ q, content, sort, order, offset, ...query }): RunSearch => ({
    ...toFindingFilter(query),
    text: q,
    inContent: content,
    sort,
    isAscending: order === 'asc',
    offset,
  }),
)
export const compareQuery = withDimensions(
  listed.omit({ trace_id: true, conversation_id: true, detector: true }).extend({
    by: z.string().min(1).max(MAX_SEARCH_LENGTH).default('version'),
    base: z.string(),
    head: z.string(),
  }),
).transform(({ by, base, head, severity, ...filter }): StoredComparison => ({ by, base, head, severity, filter }))
export const textsQuery = z.strictObject({ span_id: spanId })
export const similarityQuery = z.strictObject({ from: wholeNumber.optional(), to: wholeNumber.optional() })

export const markBody = z.strictObject({
  verdict: z.enum(['right', 'wrong', 'none']).optional(),
  mute: z.literal([true, false, 'text']).optional(),
  note: z.string().max(MAX_NOTE_LENGTH).optional(),
})
