import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import type { Store } from '../../src/store/index.ts'
import { UserError } from '../../src/support/errors.ts'
import { collect, temporaryDirectory } from './samples.ts'

/** What every kind of store must do with SQL that a user typed. */
export function queryTests(store: () => Store): void {
  const rows = async (sql: string) => (await collect(store().query(sql))).flatMap((slice) => slice.rows)

  it('gives 64-bit numbers as numbers where that is exact', async () => {
    const sql = `SELECT toUInt64(9007199254740991), [toInt64(-9007199254740993)], '"12345678901234567890\\\\', nan, 0.1234567890123456; -- done`
    expect(await rows(sql)).toEqual([
      [9007199254740991, ['-9007199254740993'], '"12345678901234567890\\', 'nan', 0.1234567890123456],
    ])
  })

  it('runs what only reads, with unqualified names', async () => {
    expect(await rows('SHOW TABLES')).toContainEqual(['findings'])
    expect(await rows('describe traces')).toContainEqual(expect.arrayContaining(['trace_id', 'String']))
    expect(await rows("WITH 'file(''x'') INTO; --' AS url SELECT url, format('{}', 'a')")).toEqual([
      ["file('x') INTO; --", 'a'],
    ])
    expect(await collect(store().query('SELECT id FROM findings WHERE false'))).toEqual([
      { columns: [{ name: 'id', type: 'String' }], rows: [] },
    ])
  })

  it('refuses to write, or to reach files or hosts', async () => {
    const folder = temporaryDirectory()
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const [input, output] = [join(folder, 'input.csv'), join(folder, 'output.csv')]
    writeFileSync(input, 'private\n')
    // The only hosts named are those of this test, in case the guard should fail.
    for (const sql of [
      'TRUNCATE TABLE sw_spans',
      "ALTER TABLE sw_marks DELETE WHERE note = ''",
      'SELECT 1; DROP VIEW findings',
      'SELECT 1 PARALLEL WITH DROP VIEW findings',
      "WITH 'x' AS n INSERT INTO sw_checkpoints (name) SELECT n",
      'SET readonly = 0',
      'SELECT * FROM (SELECT 1 SETTINGS readonly = 0)',
      `SELECT 1 INTO/**/OUTFILE '${output}'`,
      'SELECT 1 FORMAT CSV',
      `SELECT file('${input}')`,
      `SELECT "fi\\x6ce" /* */ ('${input}')`,
      `SELECT * APPLY file FROM (SELECT '${input}')`,
      `SELECT arrayMap(file, ['${input}'])`,
      `SELECT * FROM '${input}'`,
      `SELECT * FROM default.\`${input}\``,
      `SELECT * FROM view(SELECT * FROM url('file://${input}'))`,
      `SELECT 'private' IN url('file://${input}')`,
      `DESCRIBE filesystem('${folder}')`,
      "SELECT * FROM cluster('two_shards', system.one)",
      'SELEC 1',
      ' ',
    ]) {
      await expect(rows(sql), sql).rejects.toThrow(UserError)
    }
    expect(existsSync(output)).toBe(false)
    expect(await rows("SHOW TABLES LIKE 'findings'")).toEqual([['findings']])
  })

  it('streams an endless result, and stops when its reader does', async () => {
    let count = 0
    for await (const slice of store().query('SELECT number FROM system.numbers')) {
      count += slice.rows.length
      if (count > 100_000) break
    }
    expect(await rows('SELECT 1')).toEqual([[1]])
  })

  it('reports an error that comes after the first rows', async () => {
    const sql = "SELECT repeat('x', 50), throwIf(number = 140000, 'too far') FROM numbers(200000)"
    await expect(rows(sql)).rejects.toThrow(/The query failed.*too far/)
  })
}
