import { TYPED_FORMAT } from './typed-rows.ts'

export type QueryParameters = Readonly<Record<string, unknown>>

export interface InsertTarget {
  /** The table's full name, and any list of columns. */
  readonly into: string
  readonly format: 'JSONEachRow' | 'RowBinary'
}

export interface ReadOnlyQuery {
  /** One SELECT or the like, with no FORMAT clause. */
  readonly sql: string
  /** Where unqualified names are looked up. */
  readonly database: string
  readonly parameters?: QueryParameters
  /** `objects`: a JSON object to a line. `table`: arrays of the names, the types, and each row. */
  readonly shape: 'objects' | 'table'
}

/**
 * One ClickHouse: in this process, in the process that holds the directory, or on a server. A method rejects with
 * `RetryableError` for a condition that may pass, and with `QueryError` when the statement is at fault.
 */
export interface Engine {
  /** For messages. Holds no credentials. */
  readonly location: string
  /** The result of one of our own queries, a JSON object to a line, in slices. */
  query(sql: string): AsyncIterable<string[]>
  /** As `query`, with ClickHouse's `readonly` setting on. That alone does not make a stranger's SQL safe. */
  queryReadOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncIterable<string[]>
  /** Resolves when the rows are stored. */
  insert(target: InsertTarget, rows: Uint8Array): Promise<void>
  command(sql: string): Promise<void>
  close(): Promise<void>
}

/** ClickHouse's names for a fault in the statement or its rows, as opposed to grants, missing tables and the like. */
const FAULT_OF_INPUT =
  /^(?:SYNTAX_ERROR|CANNOT_PARSE_|CANNOT_READ_ARRAY|CANNOT_CONVERT_TYPE|CANNOT_INSERT_NULL|INCORRECT_DATA|UNKNOWN_ELEMENT_OF_ENUM|TYPE_MISMATCH|BAD_ARGUMENTS|TOO_DEEP_|TOO_BIG_AST|TOO_LARGE_(?:STRING|ARRAY)|VALUE_IS_OUT_OF_RANGE|DECIMAL_OVERFLOW)/

/** ClickHouse refused the statement, and would do so again until the statement or the server's set-up changes. */
export class QueryError extends Error {
  override name = 'QueryError'

  constructor(
    message: string,
    /** ClickHouse's name for the error, such as `UNKNOWN_TABLE`. */
    readonly type: string,
  ) {
    super(message)
  }

  get retryable(): boolean {
    return !FAULT_OF_INPUT.test(this.type)
  }
}

export async function parseAll<Row>(result: AsyncIterable<string[]>): Promise<Row[]> {
  const rows: Row[] = []
  for await (const lines of result) {
    for (const line of lines) rows.push(JSON.parse(line) as Row)
  }
  return rows
}

export function selectAll<Row>(engine: Engine, sql: string): Promise<Row[]> {
  return parseAll(engine.query(sql))
}

/** Set on every session, since the defaults differ between versions and profiles. */
export const SESSION_SETTINGS = {
  date_time_output_format: 'iso',
  output_format_json_quote_64bit_integers: 0,
  output_format_json_escape_forward_slashes: 0,
  // A server's own buffer would add its wait to ours: we commit in groups already.
  async_insert: 0,
  distributed_foreground_insert: 1,
  // The parallel parser refuses a row that is much larger than its chunks.
  input_format_parallel_parsing: 0,
} as const

export type SessionSettings = Readonly<Record<string, string | number>>

export function formatOf({ shape }: ReadOnlyQuery): string {
  return shape === 'table' ? TYPED_FORMAT : 'JSONEachRow'
}

export function readOnlySettings({ shape }: ReadOnlyQuery): SessionSettings {
  return { output_format_json_quote_denormals: shape === 'table' ? 1 : 0, readonly: 1 }
}
