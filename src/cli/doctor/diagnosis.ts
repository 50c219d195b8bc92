import { colors, safe, terminalWidth, wrap } from '../terminal.ts'

/** Only `failed` changes the exit code. `none` is for what is not in use, or has nothing to work on. */
export type Status = 'ok' | 'none' | 'warning' | 'failed'

export interface Diagnosis {
  readonly status: Status
  readonly subject: string
  readonly text: string
}

const PAINT = { ok: colors.green, none: colors.dim, warning: colors.yellow, failed: colors.red }
const STATUS_WIDTH = 9
const SUBJECT_WIDTH = 19
const INDENT = '  '

export function renderDiagnosis({ status, subject, text }: Diagnosis): string[] {
  const margin = INDENT.length + STATUS_WIDTH + SUBJECT_WIDTH
  const [first = '', ...rest] = text.split('\n').flatMap((line) => wrap(safe(line), terminalWidth() - margin))
  const label = PAINT[status]((status === 'none' ? '-' : status).padEnd(STATUS_WIDTH))
  const head = `${INDENT}${label}${`${safe(subject)} `.padEnd(SUBJECT_WIDTH)}${first}`
  return [head.trimEnd(), ...rest.map((line) => ' '.repeat(margin) + line)]
}
