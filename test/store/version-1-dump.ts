// Writes the dump of schema version 1. Once that version is released, the dump stays as it is: add a migration instead.
import { rmSync, writeFileSync } from 'node:fs'
import { openStore } from '../../src/store/index.ts'
import { MIGRATIONS } from '../../src/store/schema/migrations.ts'
import { digest } from '../../src/support/hash.ts'
import { temporaryDirectory } from './samples.ts'
import { batch, DUMP_PATH, embedded, entry, finding, mark, spanId, summary, traceId } from './version-1-data.ts'

if (MIGRATIONS.length !== 1) throw new Error('The schema is past version 1')
const data = temporaryDirectory()
const store = await openStore({ role: 'owner', data, node: 'first' })
await store.records.write(batch)
await store.findings.write([finding])
await store.traces.write([summary])
await store.marks.write(mark)
await store.embeddings.write('model', [embedded], [{ traceId, spanId, digest: digest(embedded.text) }])
await store.outbox.append([entry])
await store.checkpoints.set('position', 1)

const tables = await store.select<{ name: string; engine: string; definition: string }>(
  `SELECT name, engine, create_table_query AS definition FROM system.tables
   WHERE database = 'spanwatch' ORDER BY engine = 'View', name`,
)
const statements = ['CREATE DATABASE spanwatch ENGINE = Atomic', ...tables.map(({ definition }) => definition)]
for (const { name } of tables.filter(({ engine }) => engine !== 'View')) {
  const rows = await store.select<{ row: string }>(`SELECT formatRowNoNewline('Values', *) AS row FROM ${name}`)
  statements.push(...rows.map(({ row }) => `INSERT INTO spanwatch.${name} VALUES ${row}`))
}
writeFileSync(DUMP_PATH, statements.map((statement) => `${statement};\n`).join(''))
await store.close()
rmSync(data, { recursive: true })
