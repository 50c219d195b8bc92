import { z } from 'zod'
import type { Column } from '../store/index.ts'
import { VIEWS } from '../store/schema/migrations.ts'
import { UserError } from '../support/errors.ts'
import { defineTool } from './tool.ts'

const MAX_ROWS = 100
const MAX_SQL_LENGTH = 20_000
const TIMEOUT_SECONDS = 30

export const query = defineTool({
  name: 'query',
  description:
    `Runs one read-only ClickHouse statement, and gives up to ${MAX_ROWS} rows. DESCRIBE lists the columns of a view: ` +
    `${VIEWS.map(({ name }) => name).join(', ')}.`,
  input: z.strictObject({ sql: z.string().max(MAX_SQL_LENGTH) }),
  async run({ sql }, { store, signal }) {
    const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
    let columns: readonly Column[] = []
    const rows: unknown[][] = []
    try {
      for await (const slice of store.query(sql, AbortSignal.any([signal, timeout]))) {
        columns = slice.columns
        rows.push(...slice.rows.slice(0, MAX_ROWS + 1 - rows.length))
        if (rows.length > MAX_ROWS) break
      }
    } catch (error) {
      throw timeout.aborted ? new UserError(`The query was stopped after ${TIMEOUT_SECONDS} s. Narrow it.`) : error
    }
    return { columns, has_more_rows: rows.length > MAX_ROWS, rows: rows.slice(0, MAX_ROWS) }
  },
})
