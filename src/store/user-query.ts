import { RetryableError, UserError } from '../support/errors.ts'
import type { Database } from './database.ts'
import { QueryError } from './engine/engine.ts'
import { checkReadOnly } from './query-guard.ts'
import { quote } from './sql.ts'

export interface Column {
  readonly name: string
  /** ClickHouse's name for it. */
  readonly type: string
}

/** A slice of a result. The first comes even when there are no rows. */
export interface ResultSlice {
  readonly columns: readonly Column[]
  /** JSON values. An integer that a double would round is a string of digits. */
  readonly rows: readonly unknown[][]
}

const MAYBE_INEXACT = /\d{16}/
/** Escapes are matched one by one, so that the pattern never backtracks over a long string. */
const JSON_TOKEN = /\\.|"|-?\d[\d.eE+-]*/g
/** What `spanwatch query` appends to the statement, which ClickHouse may quote in an error. */
const APPENDED_CLAUSES = /\s*INTO OUTFILE '.*?' APPEND|\s*FORMAT JSONCompactEachRowWithNamesAndTypes/g

function quoteInexactIntegers(json: string): string {
  let isInString = false
  return json.replace(JSON_TOKEN, (token) => {
    if (token === '"') isInString = !isInString
    const isInexact = !isInString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
    return isInexact ? `"${token}"` : token
  })
}

function parseRow(line: string): unknown[] {
  return JSON.parse(MAYBE_INEXACT.test(line) ? quoteInexactIntegers(line) : line)
}

async function checked(database: Database, sql: string): Promise<string> {
  if (sql.trim() === '') throw new UserError('The query is empty. Try: SELECT * FROM findings LIMIT 10')
  const [parsed] = await database.select<{ printed: string; functions: string[] }>(
    `SELECT formatQuerySingleLine(${quote(sql)}) AS printed,
      (SELECT groupArray(name) FROM system.table_functions) AS functions`,
  )
  if (!parsed) throw new Error('ClickHouse gave no answer')
  checkReadOnly(parsed.printed, parsed.functions)
  return parsed.printed
}

function explain({ message, type }: QueryError): UserError {
  const cause = message.replace(/:? In scope SELECT formatQuerySingleLine.*/s, '').replace(APPENDED_CLAUSES, '')
  const hint = type === 'UNKNOWN_TABLE' ? '\nSHOW TABLES lists the views.' : ''
  return new UserError(`The query failed: ${cause}${hint}`)
}

/** Runs SQL that a user typed. It cannot change data, or reach files or the network. */
export async function* userQuery(database: Database, sql: string, signal?: AbortSignal): AsyncGenerator<ResultSlice> {
  try {
    const query = { sql: await checked(database, sql), database: database.name, shape: 'table' } as const
    const header: string[][] = []
    for await (const lines of database.engine.queryReadOnly(query, signal)) {
      header.push(...lines.splice(0, 2 - header.length).map((line) => JSON.parse(line)))
      const [names, types] = header
      if (!names || !types) continue
      yield { columns: names.map((name, index) => ({ name, type: types[index] ?? '' })), rows: lines.map(parseRow) }
    }
  } catch (error) {
    if (error instanceof RetryableError && /query memory limit|memory limit \(for query\)/i.test(error.message))
      throw new UserError('The query needs more memory than one query may take. Narrow it, as to a range of time.')
    throw error instanceof QueryError ? explain(error) : error
  }
}
