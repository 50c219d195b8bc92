import { once } from 'node:events'
import picocolors from 'picocolors'

export type Colors = ReturnType<typeof picocolors.createColors>

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  const isForced = Boolean(FORCE_COLOR) && FORCE_COLOR !== '0'
  return picocolors.createColors(isForced || (!NO_COLOR && stream.isTTY === true && TERM !== 'dumb'))
}

/** For standard output. */
export const colors = colorsFor(process.stdout)

// Control characters move the cursor and retitle windows; direction marks reorder what is shown.
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu
const SPELLED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/** Text from spans or files, on one line, with everything that a terminal would act on spelled out. */
export function safe(text: string): string {
  return text.replace(UNSAFE, (char) => SPELLED[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** One line of JSON that is safe in a terminal too. */
export function jsonLine(value: unknown): string {
  return safe(JSON.stringify(value))
}

const DEFAULT_WIDTH = 110

export function terminalWidth(): number {
  return Math.min(process.stdout.columns || DEFAULT_WIDTH, DEFAULT_WIDTH + 30)
}

/** Breaks plain text between words. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = []
  for (const word of text.split(' ')) {
    const last = lines.at(-1)
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`
    else lines.push(word)
  }
  return lines
}

let drained: Promise<unknown> | undefined

/** Writes lines to standard output, waiting where its reader is slow. A failure goes to the stream's own listener. */
export async function print(...lines: readonly string[]): Promise<void> {
  if (lines.length === 0) return
  clearStatus()
  if (process.stdout.write(`${lines.join('\n')}\n`)) return
  // One wait for all callers, since Node warns of more than ten listeners.
  drained ??= once(process.stdout, 'drain')
    .catch(() => {})
    .finally(() => {
      drained = undefined
    })
  await drained
}

/** Writes a line to standard error. */
export function note(line: string): void {
  clearStatus()
  process.stderr.write(`${line}\n`)
}

const STATUS_INTERVAL_MS = 100
let statusShownAt = 0
let isStatusShown = false

/** Shows progress on one line of standard error, if that is a terminal. Any other output removes it. */
export function showStatus(text: string): void {
  if (!process.stderr.isTTY || performance.now() - statusShownAt < STATUS_INTERVAL_MS) return
  statusShownAt = performance.now()
  isStatusShown = true
  process.stderr.write(`\r\x1b[K${safe(text).slice(0, (process.stderr.columns || DEFAULT_WIDTH) - 1)}`)
}

export function clearStatus(): void {
  if (isStatusShown) process.stderr.write('\r\x1b[K')
  isStatusShown = false
}
