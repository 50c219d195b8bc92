import type { Finding, FindingStatus } from '../findings/finding.ts'
import { TEXT_KEYS } from '../findings/mute.ts'
import type { Database } from './database.ts'
import { DEFAULT_LIMIT, type ListFilter, listCondition } from './filters.ts'
import { findings, IS_OBEYED, marks, namesTraces } from './schema/results.ts'
import { columnsOf } from './schema/views.ts'
import { allOf, digestSql, equals, hasPrefix, integer, quote, storableCount, timeText } from './sql.ts'

export interface FindingFilter extends ListFilter {
  readonly detector?: string
  readonly kind?: string
  /** Empty for findings that have none. */
  readonly subject?: string
  /** Leaves out those that were marked wrong, or whose pattern is muted. */
  readonly withoutDismissed?: boolean
  readonly idPrefix?: string
  /** Texts that these keys of its evidence must hold. */
  readonly evidence?: Readonly<Record<string, string>>
  /** `active` unless given. */
  readonly status?: FindingStatus | 'any'
}

type FindingRow = Omit<Finding, 'evidence'> & { evidence: string }

function toRow(finding: Finding): FindingRow {
  return {
    ...finding,
    time: timeText(finding.time),
    onset_time: timeText(finding.onset_time),
    last_time: timeText(finding.last_time),
    evidence: JSON.stringify(finding.evidence),
    count: Math.max(storableCount(finding.count) ?? 0, 0),
    wasted_tokens: storableCount(finding.wasted_tokens),
  }
}

function fromRow(row: FindingRow): Finding {
  return { ...row, evidence: JSON.parse(row.evidence) }
}

/** Many rows are earlier revisions, or do not pass the filter. */
const SAMPLED_PER_LISTED = 20
const MAX_SAMPLED = 20_000

const SUBJECT = "ifNull(subject, '')"
const PATTERN = `toString(detector), toString(kind), toString(service), ${SUBJECT}`

const TEXTS = [...TEXT_KEYS.map((key) => `JSONExtractString(evidence, ${quote(key)})`), 'message']
const TEXT_DIGEST = digestSql(`arrayFirst(text -> text != '', [${TEXTS.join(', ')}])`)

/** As `keysCovering`. What was said of a mere sighting does not hold once the agent has obeyed. */
export function notDismissed(database: Database): string {
  const notAmong = (own: string, marked: string, condition: string): string => {
    const among = (more: string) =>
      `(${own}) GLOBAL IN (SELECT ${marked} FROM ${database.nameOf(marks)} FINAL WHERE ${condition} ${more})`
    return `NOT (${among('AND obeyed')} OR (${among('')} AND NOT ${IS_OBEYED}))`
  }
  return allOf(
    notAmong('id', 'finding_id', "verdict = 'wrong'"),
    notAmong(PATTERN, PATTERN, 'mute AND text_digest IS NULL'),
    notAmong(`${PATTERN}, ${TEXT_DIGEST}`, `${PATTERN}, ifNull(text_digest, '')`, 'mute'),
  )
}

export function findingCondition(database: Database, filter: FindingFilter): string {
  const { status = 'active' } = filter
  return allOf(
    listCondition('time', filter),
    equals('detector', filter.detector),
    equals('kind', filter.kind),
    equals(SUBJECT, filter.subject),
    hasPrefix('id', filter.idPrefix),
    ...Object.entries(filter.evidence ?? {}).map(([key, text]) =>
      equals(`JSONExtractString(evidence, ${quote(key)})`, text),
    ),
    equals('status', status === 'any' ? undefined : status),
    filter.withoutDismissed ? notDismissed(database) : undefined,
  )
}

export class FindingStore {
  constructor(private readonly database: Database) {}

  /** For each id, the highest revision wins. An id's `onset_time` must never change. */
  write(changed: readonly Finding[]): Promise<void> {
    return this.database.write(findings, changed.map(toRow))
  }

  /** In every status, oldest first: those whose first, onset or last span is in one of the traces. */
  async ofTraces(traceIds: Iterable<string>): Promise<Finding[]> {
    const rows = await this.database.selectByIds<FindingRow>(traceIds, (list) => this.latest(namesTraces(list)))
    const distinct = [...new Map(rows.map((row) => [row.id, row])).values()]
    return distinct.sort((a, b) => a.time.localeCompare(b.time) || a.id.localeCompare(b.id)).map(fromRow)
  }

  /** In every status. */
  async get(ids: Iterable<string>): Promise<Finding[]> {
    return (await this.database.selectByIds<FindingRow>(ids, (list) => this.latest(`id IN ${list}`))).map(fromRow)
  }

  /** Newest first, by `time`. */
  async list(filter: FindingFilter = {}): Promise<Finding[]> {
    const { limit = DEFAULT_LIMIT } = filter
    const condition = findingCondition(this.database, filter)
    const newest = async (where: string): Promise<Finding[]> => {
      const sql = `${this.latest(where)} ORDER BY time DESC, id LIMIT ${integer(limit)}`
      return (await this.database.select<FindingRow>(sql)).map(fromRow)
    }
    const sampled = limit * SAMPLED_PER_LISTED
    if (sampled > MAX_SAMPLED || filter.since !== undefined) return newest(condition)
    // `FINAL` reads every column of every row that it is given, so it first gets only the newest.
    const times = `SELECT time FROM ${this.database.nameOf(findings)} ORDER BY time DESC LIMIT ${integer(sampled)}`
    const recent = await newest(allOf(condition, `time >= (SELECT min(time) FROM (${times}))`))
    return recent.length === limit ? recent : newest(condition)
  }

  private latest(condition: string): string {
    return `SELECT ${columnsOf(findings)} FROM ${this.database.nameOf(findings)} FINAL WHERE ${condition}`
  }
}
