import type { Database } from './database.ts'
import { DEFAULT_LIMIT, listCondition } from './filters.ts'
import { type FindingFilter, findingCondition } from './findings.ts'
import { calls } from './schema/calls.ts'
import { logs, spans } from './schema/records.ts'
import { findings, traces } from './schema/results.ts'
import { allOf, equals, hasPrefix, integer, quote, type TimeRange, within } from './sql.ts'

/** A framework's housekeeping, and any other trace in which no agent did anything, is stored but is no run. */
export const IS_RUN = `(llm_calls + tool_calls + findings > 0 OR agent IS NOT NULL
  OR hasAny(mapValues(checks), ['checked', 'partial', 'pending']))`

const SORT_KEYS = {
  start: 'start_time',
  cost: 'cost_usd',
  duration: 'toUnixTimestamp64Milli(end_time) - toUnixTimestamp64Milli(start_time)',
  steps: 'steps',
  findings: '(ifNull(toInt8(severity), 0), findings)',
}

export type RunOrder = keyof typeof SORT_KEYS
export const RUN_ORDERS = Object.keys(SORT_KEYS) as RunOrder[]

/** What narrows findings keeps the runs that have such a finding. */
export interface RunSearch extends FindingFilter {
  /** Words of its first message or of a finding, its conversation, a dimension's value, or the start of its id. */
  readonly text?: string
  /** Whether `text` is also looked for in all that its spans and logs hold. */
  readonly inContent?: boolean
  readonly sort?: RunOrder
  readonly isAscending?: boolean
  readonly offset?: number
}

/** The names that runs can be narrowed by. */
export interface Choices {
  readonly services: readonly string[]
  readonly agents: readonly string[]
  /** The commonest values of each, the one that was first seen last coming first. */
  readonly dimensions: Readonly<Record<string, readonly string[]>>
}

const NAMES_LISTED = 200
/** Fewer digits than this are more likely a word or a number. */
const START_OF_AN_ID = /^[\da-f]{4,32}$/i

const holds = (column: string, text: string): string => `positionCaseInsensitiveUTF8(${column}, ${quote(text)}) > 0`

/** On the `traces` table. A run is of every service and agent that took part in it, and not only of the outermost. */
export function runCondition(database: Database, search: RunSearch): string {
  const { since, until, service, agent, conversationId, traceIdPrefix, dimensions, withoutDismissed, text } = search
  const { minSeverity, detector, kind, subject } = search
  const among = (from: string, condition: string): string =>
    `trace_id GLOBAL IN (SELECT trace_id FROM ${from} WHERE ${condition})`
  // A finding can come long after its run began, so only the start of the range holds for it.
  const hasFinding = (filter: FindingFilter, more?: string): string =>
    among(`${database.nameOf(findings)} FINAL`, allOf(findingCondition(database, { since, ...filter }), more))
  const whose = allOf(equals('service', service), equals('agent', agent))
  const ofFindings = { minSeverity, detector, kind, subject }
  const tookPart = [
    whose,
    hasFinding({ service, agent }),
    ...(agent === undefined ? [] : [among(database.nameOf(calls), allOf(within('start_time', { since }), whose))]),
  ]
  const matches = (words: string): string[] => [
    ...['first_message', 'name', 'conversation_id'].map((column) => holds(column, words)),
    `has(mapValues(dimensions), ${quote(words)})`,
    hasFinding({ withoutDismissed }, holds('message', words)),
    ...(START_OF_AN_ID.test(words) ? [hasPrefix('trace_id', words.toLowerCase()) as string] : []),
    ...(search.inContent ? inContent(words) : []),
  ]
  const inContent = (words: string): string[] => {
    const anyHolds = (list: string): string => `arrayExists(value -> ${holds('value', words)}, ${list})`
    const inSpan = `(${anyHolds('attribute_values')} OR ${anyHolds('arrayFlatten(event_values)')})`
    const inLog = `(${anyHolds('attribute_values')} OR ${holds('body', words)})`
    return [
      among(database.nameOf(spans), allOf(within('start_time', { since }), inSpan)),
      among(database.nameOf(logs), allOf(within('time', { since }), inLog)),
    ]
  }
  const needsFinding = Object.values(ofFindings).some((value) => value !== undefined)
  return allOf(
    IS_RUN,
    listCondition('start_time', { since, until, conversationId, traceIdPrefix, dimensions }),
    needsFinding ? hasFinding({ ...ofFindings, service, agent, withoutDismissed }) : undefined,
    needsFinding || (service ?? agent) === undefined ? undefined : `(${tookPart.join(' OR ')})`,
    text ? `(${matches(text).join(' OR ')})` : undefined,
  )
}

/** Finds runs among all that are stored. */
export class RunList {
  constructor(private readonly database: Database) {}

  /** One page of trace ids. Those whose sort key is unknown come last. */
  async find(search: RunSearch): Promise<{ traceIds: string[]; total: number }> {
    const { database } = this
    const { sort = 'start', isAscending, offset = 0, limit = DEFAULT_LIMIT } = search
    const matching = `${database.nameOf(traces)} FINAL WHERE ${runCondition(database, search)}`
    const rows = await database.select<{ trace_id: string }>(
      `SELECT trace_id FROM ${matching} ORDER BY ${SORT_KEYS[sort]} ${isAscending ? 'ASC' : 'DESC'}, start_time DESC, trace_id
       LIMIT ${integer(limit)} OFFSET ${integer(offset)}`,
    )
    const traceIds = rows.map(({ trace_id }) => trace_id)
    if (rows.length < limit && (rows.length > 0 || offset === 0)) return { traceIds, total: offset + rows.length }
    const [counted] = await database.select<{ total: number }>(`SELECT count() AS total FROM ${matching}`)
    return { traceIds, total: counted?.total ?? 0 }
  }

  /** `service` narrows all but the services. Rows that a later one has replaced may count, which spares `FINAL`. */
  async choices({ service, ...range }: TimeRange & { readonly service?: string }): Promise<Choices> {
    const { database } = this
    const ofRuns = `${database.nameOf(traces)} WHERE ${allOf(IS_RUN, within('start_time', range))}`
    const isChosen = allOf(equals('service', service))
    const whose = [
      ofRuns,
      `${database.nameOf(findings)} WHERE ${within('time', range)}`,
      `${database.nameOf(calls)} WHERE ${within('start_time', range)}`,
    ].map(
      (from) => `SELECT DISTINCT toString(service) AS service, CAST(agent, 'Nullable(String)') AS agent FROM ${from}`,
    )
    const [names] = await database.select<Omit<Choices, 'dimensions'>>(
      `SELECT arraySort(groupUniqArray(${NAMES_LISTED})(service)) AS services,
         arraySort(groupUniqArrayIf(${NAMES_LISTED})(agent, ${isChosen})) AS agents
       FROM (${whose.join(' UNION ALL ')})`,
    )
    const values = await database.select<{ dimension: string; value: string }>(
      `SELECT dimension, value FROM (
         SELECT pair.1 AS dimension, pair.2 AS value, min(start_time) AS first
         FROM (SELECT start_time, arrayJoin(arrayZip(mapKeys(dimensions), mapValues(dimensions))) AS pair FROM ${ofRuns} AND ${isChosen})
         GROUP BY dimension, value ORDER BY count() DESC, value LIMIT ${NAMES_LISTED} BY dimension)
       ORDER BY dimension, first DESC, value`,
    )
    const dimensions = new Map<string, string[]>()
    for (const { dimension, value } of values) dimensions.set(dimension, [...(dimensions.get(dimension) ?? []), value])
    return { services: names?.services ?? [], agents: names?.agents ?? [], dimensions: Object.fromEntries(dimensions) }
  }
}
