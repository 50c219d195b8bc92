import type { LogFields, Logger } from '../support/log.ts'
import { colorsFor, jsonLine, note, safe } from './terminal.ts'

type Level = keyof Logger

const REPEAT_INTERVAL_MS = 10_000
const MESSAGES_REMEMBERED = 1000

/** Logs to standard error. A message that keeps coming is shown every ten seconds, with how often it came. */
export function createLogger(format: 'pretty' | 'json' = 'pretty'): Logger {
  const write = format === 'json' ? writeJson : writePretty
  const recent = new Map<string, { at: number; repeats: number }>()
  const log = (level: Level) => (message: string, fields?: LogFields) => {
    const last = recent.get(message)
    if (last && performance.now() - last.at < REPEAT_INTERVAL_MS) {
      last.repeats++
      return
    }
    if (recent.size >= MESSAGES_REMEMBERED) recent.clear()
    recent.set(message, { at: performance.now(), repeats: 0 })
    write(level, message, { ...fields, repeats: last?.repeats || undefined })
  }
  return { info: log('info'), warn: log('warn'), error: log('error') }
}

function writeJson(level: Level, message: string, fields: LogFields): void {
  note(jsonLine({ time: new Date().toISOString(), level, message, ...fields }))
}

function writePretty(level: Level, message: string, fields: LogFields): void {
  const { dim, red, yellow } = colorsFor(process.stderr)
  const label = { info: '', warn: yellow('warning: '), error: red('error: ') }[level]
  const details = Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : ` ${key}=${value}`))
  note(label + safe(message) + dim(safe(details.join(''))))
}
