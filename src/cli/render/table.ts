import type { ResultSlice } from '../../store/index.ts'
import { colors, jsonLine, safe, terminalWidth } from '../terminal.ts'

/** Turns each slice of a query's result into lines. */
export type TableRenderer = (slice: ResultSlice) => string[]

const GAP = '  '
/** The last column may run past the terminal's edge, once it has had this much room. */
const LAST_COLUMN_ROOM = 30
const NUMERIC_TYPE = /^(?:LowCardinality\(|Nullable\()*(?:U?Int\d|Float|Decimal)/
/** A spreadsheet runs a cell that starts with one of these, even after spaces, as a formula. */
const FORMULA = /^\s*[=+\-@＝＋－＠]/

function cellText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value)
}

function jsonlRenderer(): TableRenderer {
  // Not through an object, which would move a column named `1` to the front.
  return ({ columns, rows }) =>
    rows.map((row) => `{${columns.map(({ name }, index) => `${jsonLine(name)}:${jsonLine(row[index])}`).join(',')}}`)
}

function csvText(text: string): string {
  const inert = FORMULA.test(text) ? `'${text}` : text
  // Line feeds and tabs are harmless inside quotes, and keep a prompt readable.
  return `"${inert.replace(/[^\n\t]+/g, safe).replaceAll('"', '""')}"`
}

function csvRenderer(): TableRenderer {
  let hasHeader = false
  return ({ columns, rows }) => {
    const header = hasHeader ? [] : [columns.map(({ name }) => csvText(name)).join(',')]
    hasHeader = true
    const isNumeric = columns.map(({ type }) => NUMERIC_TYPE.test(type))
    const cell = (value: unknown, index: number) => {
      if (value === null) return ''
      return isNumeric[index] || typeof value === 'boolean' ? String(value) : csvText(cellText(value))
    }
    return [...header, ...rows.map((row) => row.map(cell).join(','))]
  }
}

function shownCells(row: readonly unknown[]): string[] {
  return row.map((value) => (value === null ? 'NULL' : safe(cellText(value))))
}

/** Columns as wide as the first slice needs. Where they do not fit, each row is a list of its values. Nothing is cut. */
function prettyRenderer(): TableRenderer {
  let widths: number[] | undefined
  return ({ columns, rows }) => {
    if (rows.length === 0) return []
    const names = columns.map(({ name }) => safe(name))
    const cells = rows.map(shownCells)
    const isFirst = !widths
    widths ??= names.map((name, index) =>
      cells.reduce((most, row) => Math.max(most, row[index]?.length ?? 0), name.length),
    )
    const room = widths.map((width, index) => (index === names.length - 1 ? Math.min(width, LAST_COLUMN_ROOM) : width))
    if (room.reduce((sum, width) => sum + width + GAP.length, 0) > terminalWidth()) {
      const nameWidth = Math.max(...names.map((name) => name.length))
      const labels = names.map((name) => colors.bold(name.padEnd(nameWidth)))
      return cells.flatMap((row) => [...row.map((cell, index) => `${labels[index]}${GAP}${cell}`), ''])
    }
    const isNumeric = columns.map(({ type }) => NUMERIC_TYPE.test(type))
    const aligned = (row: string[]) =>
      row
        .map((cell, index) => cell[isNumeric[index] ? 'padStart' : 'padEnd'](room[index] ?? 0))
        .join(GAP)
        .trimEnd()
    return [...(isFirst ? [colors.bold(aligned(names))] : []), ...cells.map(aligned)]
  }
}

export const TABLE_RENDERERS = { pretty: prettyRenderer, jsonl: jsonlRenderer, csv: csvRenderer }
