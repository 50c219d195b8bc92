import { matchesOf } from '../support/text.ts'
import { leavesOf, parseStructure } from './leaves.ts'

/** A place in a prompt that looks as if something should have been put there. */
export interface Slot {
  /** `printed`: what a program prints for a value that is no text. `blank`: nothing, or a word for nothing. */
  readonly form: 'placeholder' | 'printed' | 'blank'
  /** As it is written. Empty where nothing is. */
  readonly value: string
  /** The words, heading, tag or key that announce it. Undefined where it stands inside a sentence. */
  readonly label: string | undefined
  /** From 1. */
  readonly lineNumber: number
  readonly line: string
  /** Nothing follows it, as with the `Answer:` that ends a prompt. */
  readonly isLast: boolean
}

export interface Slots {
  readonly unfilled: readonly Slot[]
  /** Whether the prompt holds anything but a short instruction. */
  readonly hasContent: boolean
}

const MAX_LENGTH = 20_000
const MAX_SLOTS = 16
const INSTRUCTION_LENGTH = 300
const PRINTED =
  /\[object (?:Object|Promise)\]|<(?:coroutine|generator) object [^<>\n]{1,120}>|<[\w.]{1,120} object at 0x\w{1,16}>|<no value>/g
const PLACEHOLDER =
  /\$?\{\{ ?[\p{L}_$.][^{}\n]{0,80}\}\}|(?<![/\w\\])\$?\{[\p{L}_][\p{L}\p{N}_.[\]-]{0,80}\}|<%=? ?[\w.]{1,80} ?%>|%\(\w{1,80}\)s|[[<](?:insert|paste) [^\]>\n]{1,80}[\]>]/giu
/** These mean other things inside a sentence. */
const WHOLE_PLACEHOLDER = /^(?:\$[a-z_]\w{2,80}|[[<]{1,2}[A-Z]{2,40}[_ ][A-Z_ ]{2,40}[\]>]{1,2}|%s|\{\d\})$/i
const NOTHING = /^(?:None|null|undefined|nil|NaN|""|''|\[\]|\{\})\.?$/
const LABELLED = /^[-*\d. ]{0,6}([^:：\n]{1,200})[:：]\*{0,2}(?!\/)(.*)$/
const HEADING = /^(#{1,6}) (.{1,200})$/
const ELEMENT = /^<([\p{L}_][\p{L}\p{N}_-]{0,60})>(?:(.{0,200})<\/\1>)?$/u
const OPENS_BLOCK = /^(?:(?:async|export|pub) )?(?:def|class|function|func|fn) .*[:{]$/
const NO_BLOCK = Number.POSITIVE_INFINITY
const FENCE = /^(?:```|~~~)/

function formOf(value: string): Slot['form'] | undefined {
  if (value === '' || NOTHING.test(value)) return 'blank'
  if (value === matchesOf(PRINTED, value)[0]?.[0]) return 'printed'
  const isWhole = WHOLE_PLACEHOLDER.test(value) && !/^[[<].*[a-z]/.test(value)
  return isWhole || value === matchesOf(PLACEHOLDER, value)[0]?.[0] ? 'placeholder' : undefined
}

/** Reads a prompt as a filled-in template. Code is left out, since placeholders are at home there. */
export function slotsIn(prompt: string): Slots {
  const text = prompt.slice(0, MAX_LENGTH)
  const fields = leavesOf(parseStructure(text) ?? {}) ?? []
  const lines = fields[0]?.path ? fields.map(({ key, text }) => `${key}: ${text || '""'}`) : text.split('\n')
  const unfilled: Slot[] = []
  let [isCode, hasContent, length] = [false, false, 0]
  let blockIndent = NO_BLOCK
  let announced: string | undefined
  for (const [index, written] of lines.entries()) {
    const line = written.trim()
    if (FENCE.test(line)) isCode = !isCode
    const indent = written.length - written.trimStart().length
    if (line !== '' && indent <= blockIndent) blockIndent = OPENS_BLOCK.test(line) ? indent : NO_BLOCK
    if (line === '' || isCode || blockIndent !== NO_BLOCK || FENCE.test(line)) {
      hasContent ||= line !== ''
      continue
    }
    const [label, value] = partsOfLine(line)
    const isLabelAlone = label !== undefined && value === ''
    const next = isLabelAlone ? nextLine(lines, index) : undefined
    const form = isLabelAlone && next && !leavesEmpty(written, next) ? undefined : formOf(value)
    const place = { lineNumber: index + 1, line, isLast: isLabelAlone && !next && !line.includes('</') }
    if (form) unfilled.push({ form, value, label: label ?? announced ?? '', ...place })
    else {
      const prose = line.replace(/`[^`]{1,200}`/g, '')
      for (const [inner, pattern] of [
        ['printed', PRINTED],
        ['placeholder', PLACEHOLDER],
      ] as const)
        for (const [found] of matchesOf(pattern, prose))
          unfilled.push({ form: inner, value: found, label: undefined, ...place })
      hasContent ||= !isLabelAlone && (label ?? announced) !== undefined && !line.startsWith('</')
      length += line.length
    }
    announced = isLabelAlone && !form ? label : undefined
    if (unfilled.length >= MAX_SLOTS) break
  }
  return { unfilled, hasContent: hasContent || length > INSTRUCTION_LENGTH }
}

function partsOfLine(line: string): [label: string | undefined, value: string] {
  const [, tag, body] = ELEMENT.exec(line) ?? []
  if (tag !== undefined) return [tag, body?.trim() ?? '']
  const heading = HEADING.exec(line)?.[2]
  if (heading !== undefined) return [heading, '']
  const [, label, value] = formOf(line) ? [] : (LABELLED.exec(line) ?? [])
  return [label?.replaceAll('*', '').trim(), value?.trim() ?? line]
}

interface NextLine {
  readonly line: string
  /** The empty lines before it. */
  readonly gap: number
  readonly isLast: boolean
}

function nextLine(lines: readonly string[], index: number): NextLine | undefined {
  for (let at = index + 1; at < lines.length; at++) {
    const line = lines[at]?.trim()
    if (line) return { line, gap: at - index - 1, isLast: at === lines.length - 1 }
  }
  return undefined
}

/** Whether what follows a label is something else than its value. An empty value leaves the space that was round it. */
function leavesEmpty(written: string, next: NextLine): boolean {
  if (ELEMENT.test(written.trim())) return written.includes('</') || next.line.startsWith('</')
  const [level, nextLevel] = [written.trim(), next.line].map((line) => HEADING.exec(line)?.[1]?.length)
  if (level !== undefined) return nextLevel !== undefined && nextLevel <= level
  const [label, value] = partsOfLine(next.line)
  return (
    next.gap > 1 || (label !== undefined && (written.endsWith(' ') || (value === '' && (next.gap > 0 || next.isLast))))
  )
}
