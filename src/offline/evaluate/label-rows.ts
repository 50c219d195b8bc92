// Reads the rows of a labels file, in whichever form it was saved.
import { parse } from 'csv-parse/sync'
import { messageOf, UserError } from '../../support/errors.ts'
import { describeSyntaxError, parseExactJson } from '../../support/json/parse.ts'
import { readTextFile, withoutCodeFence } from '../../support/text-file.ts'

export interface Row {
  readonly line: number
  readonly fields: unknown
}

/** The names that each column may have, as `plainName` gives them. */
export const COLUMNS = {
  traceId: ['traceid', 'trace', 'id'],
  label: ['label', 'faulty', 'expected'],
  detector: ['detector', 'detectors'],
  slice: ['slice'],
}
const DELIMITERS = [',', ';', '\t', '|']
const OPENS_JSON = /^\s*(?:\{\s*(?:"|$)|\[\s*(?:[{\]]|$))/
const OPENS_WITH_TRACE_ID = /^["\s]*[\da-f]{32}\b/i

export const plainName = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '')

function isHeader(cells: readonly string[]): boolean {
  return [COLUMNS.traceId, COLUMNS.label].every((names) => cells.some((cell) => names.includes(plainName(cell))))
}

const headerDelimiterOf = (line: string): string | undefined => DELIMITERS.find((each) => isHeader(line.split(each)))

/** The index of the line below any title and comments. A commented header counts only where there is no other. */
function firstLineOf(lines: readonly string[]): number {
  const firstData = lines.findIndex((line) => OPENS_JSON.test(line) || OPENS_WITH_TRACE_ID.test(line))
  const above = firstData < 0 ? lines : lines.slice(0, firstData)
  const header = above.findIndex((line) => !line.startsWith('#') && headerDelimiterOf(line))
  if (header >= 0) return header
  if (OPENS_JSON.test(lines[firstData] ?? '')) return firstData
  const commented = above.findLastIndex(headerDelimiterOf)
  if (commented >= 0) return commented
  // No line names the columns. The likeliest one is taken, so that the error can say what it has.
  const hasText = (line: string): boolean => line.trim() !== ''
  return Math.max(0, firstData < 0 ? lines.findIndex(hasText) : above.findLastIndex(hasText))
}

export function rowsOf(path: string): Row[] {
  const all = withoutCodeFence(readTextFile(path)).split('\n')
  const first = firstLineOf(all)
  // Emptied and not dropped, so that lines keep their numbers.
  const lines = all.fill('', 0, first)
  const opening = lines[first] ?? ''
  let where = path
  try {
    if (!OPENS_JSON.test(opening)) return csvRows(lines.join('\n'), opening)
    if (opening.trimStart().startsWith('['))
      return (parseExactJson(lines.join('\n')) as unknown[]).map((fields, index) => ({ line: index + 1, fields }))
    return lines.flatMap((content, index) => {
      where = `${path}, line ${index + 1}`
      return content.trim() === '' ? [] : [{ line: index + 1, fields: parseExactJson(content) }]
    })
  } catch (error) {
    const cause = error instanceof SyntaxError ? describeSyntaxError(error, '').cause : messageOf(error)
    throw new UserError(`${where}: ${cause}. Labels must be JSON lines, a JSON array, or CSV with a header.`)
  }
}

function csvRows(text: string, header: string): Row[] {
  return parse<Row, Record<string, string>>(text, {
    delimiter: headerDelimiterOf(header) ?? DELIMITERS,
    columns: true,
    trim: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    relax_column_count: true,
    relax_quotes: true,
    on_record(fields, { lines }) {
      const cells = Object.values(fields)
      const isComment = cells.length === 1 && cells[0]?.startsWith('#')
      return isComment || isHeader(cells) ? null : { line: lines, fields }
    },
  })
}
