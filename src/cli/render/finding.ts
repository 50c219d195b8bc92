import type { Severity } from '../../detectors/incident.ts'
import { describeWaste } from '../../findings/describe.ts'
import type { Finding } from '../../findings/finding.ts'
import type { Story } from '../../findings/stories.ts'
import { excerpt } from '../../support/text.ts'
import { colors, safe, terminalWidth, wrap } from '../terminal.ts'

const LABEL_WIDTH = 9
const MIN_MESSAGE_WIDTH = 40
const INDENT = ' '.repeat(LABEL_WIDTH + 3)

export function paintSeverity(severity: Severity, text: string = severity): string {
  return { info: colors.cyan, warning: colors.yellow, critical: colors.red }[severity](text)
}

/** A label in the margin, and text beside it. */
export function labelled(label: string, text: string, paint: (text: string) => string = colors.dim): string {
  return `  ${paint(label.padEnd(LABEL_WIDTH))} ${text}`
}

/** Plain text, wrapped to stand under a label's text. */
export function indented(text: string): string[] {
  return wrap(safe(text), Math.max(40, terminalWidth() - INDENT.length)).map((line) => INDENT + line)
}

export function renderFinding(finding: Finding, { withTime = false } = {}): string[] {
  const { severity, status, detector, kind, service, agent, subject } = finding
  const place = [service, agent === service ? null : agent, subject].filter(Boolean).join(' › ')
  const title = `${colors.bold(safe(`${detector}/${kind}`))}  ${safe(place)}`
  const ids = colors.dim(
    `${INDENT}trace ${finding.trace_id}  span ${finding.span_id}${withTime ? `  ${finding.time}` : ''}`,
  )
  if (status !== 'active') return [labelled(status, title, colors.green), ids]
  return [
    labelled(severity, title, (text) => paintSeverity(severity, text)),
    ...indented([finding.message, describeWaste(finding)].filter(Boolean).join(' ')),
    ...indented(`Try: ${finding.advice}`).map(colors.dim),
    ids,
  ]
}

/** A line for the cause, and one beneath it for each finding that followed. */
export function renderStory({ cause, consequences }: Story): string[] {
  const line = ({ severity, detector, kind, message }: Finding, lead: string): string => {
    const name = safe(`${detector}/${kind}`)
    const room = Math.max(MIN_MESSAGE_WIDTH, terminalWidth() - INDENT.length - lead.length - name.length - 2)
    const text = `${colors.dim(lead)}${colors.bold(name)}  ${safe(excerpt(message, room))}`
    return labelled(severity, text, (label) => paintSeverity(severity, label))
  }
  return [line(cause, ''), ...consequences.map((finding) => line(finding, '  then '))]
}
