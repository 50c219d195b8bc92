import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import { byConversation, type Conversation, isUnique, servicesOf } from '../engine/conversations.ts'
import { RetryableError, UserError } from '../support/errors.ts'
import { excerpt } from '../support/text.ts'
import { Checkpoints } from './checkpoints.ts'
import { Conversations, chosenBy } from './conversations.ts'
import type { Database } from './database.ts'
import { lackOfRights } from './engine/errors.ts'
import { logsBehindTraces, logsOfConversation } from './log-owners.ts'
import { outbox } from './schema/bookkeeping.ts'
import { localName } from './schema/ddl.ts'
import { MERGES_PAUSED, type SchemaEditor } from './schema/editor.ts'
import { TABLES } from './schema/migrations.ts'
import { logs, spans } from './schema/records.ts'
import { embeddings, embeddingUses, findings, marks, namesTraces, traces } from './schema/results.ts'
import type { Table } from './schema/table.ts'
import { amongTexts, idLists, quote, quoteList } from './sql.ts'

const LAST_ERASURE = 'erased'
const POLL_MS = 100
/** A replicated table may take five minutes to look for replaced parts, and a long query keeps its parts alive. */
const REMOVAL_PATIENCE_MS = 6 * 60_000

export interface EraseTarget {
  readonly traceIds?: readonly string[]
  readonly conversationIds?: readonly string[]
  /** Whose conversations are meant, where unrelated services use the same short id. */
  readonly service?: string
}

export interface ErasePlan {
  readonly traceIds: readonly string[]
  /** How many rows go, by table. Tables that lose none are left out. */
  readonly rows: ReadonlyMap<string, number>
  /** Resolves when no file holds the rows any more. Safe to plan and run again after a failure. */
  run(): Promise<void>
}

interface Deletion {
  readonly table: Table
  readonly condition: string
}

/** A trace, or a service's log records, in a conversation. */
type Part = Conversation & { readonly traceId?: string }

/** What senders sent and users said, and what waits to be passed on, as opposed to what the checks concluded. */
const AS_RECEIVED = [spans, logs, outbox, marks]

/** Removes traces with everything derived from them, by rewriting the parts that hold them. */
export class Eraser {
  constructor(
    private readonly database: Database,
    private readonly schema: SchemaEditor,
  ) {}

  /** Differs after every erasure, and names no trace. By it, a running `serve` knows to look at what it holds. */
  lastErasure(): Promise<string | undefined> {
    return new Checkpoints(this.database).getText(LAST_ERASURE)
  }

  /** Changes nothing until the plan is run. */
  async plan({ traceIds: given = [], conversationIds = [], service }: EraseTarget): Promise<ErasePlan> {
    const conversations: Part[][] = []
    // An empty id would match every log record that names none.
    for (const id of conversationIds) if (id !== '') conversations.push(...(await this.conversationNamed(id, service)))
    const inConversations = conversations.flat().flatMap(({ traceId }) => traceId ?? [])
    const traceIds = [...new Set([...given, ...inConversations])].filter((id) => id !== '')
    const logIds = await this.logIdsBehind(traceIds, conversations)
    const { deletions, rows } = await this.counted([
      ...idLists(logIds).map((list) => ({ table: logs, condition: `log_id IN ${list}` })),
      ...(await this.deletionsFor(traceIds, TABLES)),
    ])
    return { traceIds, rows, run: () => this.run(deletions) }
  }

  /** Removes the findings, summaries and other results of these traces, so that what is left of them is checked anew. */
  async eraseResults(traceIds: readonly string[]): Promise<void> {
    const tables = TABLES.filter((table) => !AS_RECEIVED.includes(table))
    await this.delete((await this.counted(await this.deletionsFor(traceIds, tables))).deletions)
  }

  /** None or one. */
  private async conversationNamed(id: string, service: string | undefined): Promise<Part[][]> {
    const loggers = await this.database.select<{ service: string }>(
      `SELECT DISTINCT service FROM ${this.database.nameOf(logs)} WHERE ${logsOfConversation(id)}`,
    )
    const parts: Part[] = [
      ...(await new Conversations(this.database).members([id])),
      ...loggers.map((logger) => ({ id, services: [logger.service] })),
    ]
    const conversations = chosenBy(
      byConversation(parts, (part) => part),
      service,
    )
    if (conversations.length <= 1) return conversations
    throw new UserError(
      `Unrelated services use the conversation id "${id}": ${excerpt(servicesOf(parts).join(', '))}. ` +
        'Nothing was erased. Name one with --service.',
    )
  }

  /** The log records that belong to them without bearing one of their trace ids. */
  private async logIdsBehind(traceIds: readonly string[], conversations: readonly Part[][]): Promise<string[]> {
    const ofConversations = conversations.flatMap((parts) => {
      const { id } = parts[0] as Part
      const scopes = isUnique(id) ? ['true'] : amongTexts('service', servicesOf(parts))
      return scopes.map((scope) => `${scope} AND ${logsOfConversation(id)}`)
    })
    const rows = await this.database.selectAll<{ log_id: string; trace_id: string }>(
      [...idLists(traceIds).map(logsBehindTraces), ...ofConversations].map(
        (condition) => `SELECT log_id, trace_id FROM ${this.database.nameOf(logs)} WHERE ${condition}`,
      ),
    )
    const erased = new Set(traceIds)
    return rows.filter((row) => !erased.has(row.trace_id)).map((row) => row.log_id)
  }

  /** Those that have rows to delete, and the number for each table. */
  private async counted(all: readonly Deletion[]): Promise<{ deletions: Deletion[]; rows: Map<string, number> }> {
    const deletions: Deletion[] = []
    const rows = new Map<string, number>()
    for (const deletion of all) {
      const count = await this.count(deletion)
      if (count === 0) continue
      deletions.push(deletion)
      rows.set(deletion.table.name, (rows.get(deletion.table.name) ?? 0) + count)
    }
    return { deletions, rows }
  }

  /** In an order that lets a second attempt find the rest: what a row points to goes before that row. */
  private async deletionsFor(traceIds: readonly string[], tables: readonly Table[]): Promise<Deletion[]> {
    // By id, since deleting only the revision that names the trace would bring an older revision back.
    const findingIds = await this.values(
      traceIds,
      (list) => `SELECT DISTINCT id AS value FROM ${this.database.nameOf(findings)} WHERE ${namesTraces(list)}`,
    )
    const byValue = (table: Table, column: string, values: readonly string[]) =>
      idLists(values).map((list) => ({ table, condition: `${column} IN ${list}` }))
    const byTrace = (table: Table) =>
      idLists(traceIds).flatMap((list) => (table.erasedWith ? { table, condition: table.erasedWith(list) } : []))
    return [
      ...byValue(embeddings, 'digest', await this.digestsUsedOnlyBy(traceIds)),
      ...byValue(marks, 'finding_id', tables.includes(marks) ? findingIds : []),
      ...byValue(outbox, 'item_id', findingIds),
      ...byValue(findings, 'id', findingIds),
      ...tables.filter((table) => table !== findings && table !== traces).flatMap(byTrace),
      ...byTrace(traces),
    ]
  }

  private async digestsUsedOnlyBy(traceIds: readonly string[]): Promise<string[]> {
    const table = this.database.nameOf(embeddingUses)
    const ownUses = new Map<string, number>()
    const uses = (where: string) =>
      `SELECT digest, toUInt32(uniqExact(trace_id)) AS traces FROM ${table} WHERE ${where} GROUP BY digest`
    type Row = { digest: string; traces: number }
    for (const row of await this.database.selectByIds<Row>(traceIds, (list) => uses(`trace_id IN ${list}`))) {
      ownUses.set(row.digest, (ownUses.get(row.digest) ?? 0) + row.traces)
    }
    const allUses = await this.database.selectByIds<Row>(ownUses.keys(), (list) => uses(`digest IN ${list}`))
    return allUses.filter((row) => row.traces === ownUses.get(row.digest)).map((row) => row.digest)
  }

  private async values(ids: readonly string[], query: (list: string) => string): Promise<string[]> {
    return (await this.database.selectByIds<{ value: string }>(ids, query)).map((row) => row.value)
  }

  private async count({ table, condition }: Deletion): Promise<number> {
    const sql = `SELECT uniqExact(${table.key}) AS count FROM ${this.database.nameOf(table)} WHERE ${condition}`
    return (await this.database.select<{ count: number }>(sql))[0]?.count ?? 0
  }

  private async run(deletions: readonly Deletion[]): Promise<void> {
    await this.delete(deletions)
    await new Checkpoints(this.database).set(LAST_ERASURE, randomUUID())
    await this.replacedPartsGone()
  }

  private async delete(deletions: readonly Deletion[]): Promise<void> {
    for (const { table, condition } of deletions) {
      // DELETE FROM would only hide the rows.
      await this.schema.alter(table, `DELETE WHERE ${condition}`).catch((error) => {
        throw lackOfRights(error, this.database.engine.location) ?? error
      })
      await this.mutationsDone(table)
    }
  }

  /** Asks again and again, since one request that waited could outlast the timeout. */
  private async mutationsDone(table: Table): Promise<void> {
    for (;;) {
      const running = await this.database.select<{ failure: string }>(
        this.systemRows('latest_fail_reason AS failure', 'mutations', 'NOT is_done', [table]),
      )
      if (running.length === 0) return
      const failure = running.find(({ failure }) => failure !== '' && !MERGES_PAUSED.test(failure))?.failure
      if (failure) {
        throw new RetryableError(
          `Erasing from ${table.name} is stuck, and ClickHouse keeps trying: ${failure}`,
          'unavailable',
        )
      }
      await setTimeout(POLL_MS)
    }
  }

  private async replacedPartsGone(): Promise<void> {
    // Naming `_state` makes ClickHouse list the parts that it is deleting, too.
    const sql = this.systemRows('path, _state AS state', 'parts', "_state IN ('Outdated', 'Deleting')", TABLES)
    const replaced = async () => (await this.database.select<{ path: string }>(sql)).map((part) => part.path)
    // Merges keep replacing parts, but those replaced from now on never held the rows.
    const awaited = new Set(await replaced())
    for (const deadline = Date.now() + REMOVAL_PATIENCE_MS; (await replaced()).some((path) => awaited.has(path)); ) {
      if (Date.now() > deadline) {
        throw new RetryableError(
          'The rows are erased, but their old files are still in use. Run this again.',
          'unavailable',
        )
      }
      await setTimeout(POLL_MS)
    }
  }

  /** Selects a system table's rows about these tables, from every server. */
  private systemRows(columns: string, name: string, condition: string, tables: readonly Table[]): string {
    const { placement } = this.schema
    const names = quoteList(tables.map((table) => localName(placement, table)))
    const sql = `SELECT ${columns} FROM system.${name}
      WHERE database = ${quote(placement.database)} AND table IN ${names} AND ${condition}`
    return placement.cluster ? `SELECT * FROM clusterAllReplicas(${quote(placement.cluster.name)}, view(${sql}))` : sql
  }
}
