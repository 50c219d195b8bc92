import { MEGABYTE } from '../../support/bytes.ts'
import { NEWLINE } from '../json/syntax.ts'
import { Cursor } from './cursor.ts'

/** A longer line is streamed as any document is, so damage in it costs the rest of its file. */
const LONGEST_LINE_BYTES = 32 * MEGABYTE
const LOOKED_AT_BYTES = 64

/**
 * Consumes the rest of the line, if it is meant to be a whole value, and gives a cursor on it alone. That must be told
 * without parsing, since a line that is cut short would take in all those after it.
 */
export async function takeJsonLine(cursor: Cursor, followsLines: boolean): Promise<Cursor | undefined> {
  let end = cursor.bytes.indexOf(NEWLINE)
  while (end < 0) {
    const searched = cursor.bytes.length
    if (searched > LONGEST_LINE_BYTES) return undefined
    await cursor.fill(2 * searched)
    end = cursor.bytes.length === searched ? searched : cursor.bytes.indexOf(NEWLINE, searched)
  }
  await cursor.fill(end + LOOKED_AT_BYTES)
  const text = (from: number, to: number): string => cursor.bytes.toString('latin1', Math.max(0, from), to)
  const [start, ending, next] = [
    text(0, 1),
    text(end - LOOKED_AT_BYTES, end).trimEnd(),
    text(end, end + LOOKED_AT_BYTES),
  ]
  const goesOn = /^[[{]$/.test(ending) || /^\n[ \t]+\S/.test(next)
  const looksWhole = start === '{' && /^\s*\{/.test(next) && !/[[,:]$/.test(ending)
  if (goesOn || !(followsLines || looksWhole)) return undefined
  const { line } = cursor
  const bytes = cursor.consume(end)
  return new Cursor(
    (async function* () {
      yield bytes
    })(),
    line,
  )
}
