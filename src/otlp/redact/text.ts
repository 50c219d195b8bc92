import { createHmac } from 'node:crypto'
import { UNCLOSED, valueEnd } from '../../support/json/scan.ts'
import { PERSONAL_RULES, type Rule, SECRET_FIELD, SECRET_RULES } from './rules.ts'
import type { RedactSettings } from './settings.ts'

const TAG_LENGTH = 6
/** JSON in a string in JSON, as with a tool's arguments in a message, goes no deeper in practice. */
const MAX_JSON_NESTING = 8
const PLACEHOLDERS = /(\[[a-z_]{1,16}:[a-z]{6}\])/
const OPENS_JSON = /^\s*[[{"]/
const BETWEEN_JSON_STRINGS = /^[\s[\]{},:\d.+eE\-truefalsn]*$/
const JSON_NUMBER = /-?\d[\d.eE+-]*/g
const AFTER_KEY = /^\s*:\s*/

/** Replaces sensitive stretches of text. JSON stays valid, and keeps its spelling wherever nothing is replaced. */
export class TextRedactor {
  private readonly rules: readonly Rule[]

  constructor(private readonly settings: RedactSettings) {
    this.rules = [
      ...settings.patterns.map((source) => ({
        label: 'redacted',
        pattern: new RegExp(source, 'gu'),
        isFromUser: true,
      })),
      ...(settings.secrets ? SECRET_RULES : []),
      ...(settings.personal ? PERSONAL_RULES : []),
    ]
  }

  isSensitiveField(name: string): boolean {
    return this.settings.fields.includes(name) || (this.settings.secrets && SECRET_FIELD.test(name))
  }

  /**
   * Equal values get equal placeholders and others different ones, so that detectors can still tell a repeat from
   * progress. The tag is in letters, since they disregard what looks like a generated id.
   */
  placeholderFor(value: string, label = 'redacted'): string {
    if (value === '' || PLACEHOLDERS.exec(value)?.[0] === value) return value
    const bytes = createHmac('sha256', this.settings.key).update(value).digest().subarray(0, TAG_LENGTH)
    return `[${label}:${String.fromCharCode(...bytes.map((byte) => 0x61 + (byte % 26)))}]`
  }

  redact(text: string, nesting = 0): string {
    return OPENS_JSON.test(text) && nesting < MAX_JSON_NESTING ? this.redactJson(text, nesting) : this.redactPlain(text)
  }

  /** Applies the rules from `firstRule` on, and none to a placeholder, whose label could look like a secret's name. */
  private redactPlain(text: string, firstRule = 0): string {
    const pieces = text.split(PLACEHOLDERS)
    return pieces.map((piece, index) => (index % 2 === 1 ? piece : this.applyRules(piece, firstRule))).join('')
  }

  private applyRules(text: string, firstRule: number): string {
    for (let index = firstRule; index < this.rules.length; index++) {
      const { label, pattern, confirm, isFromUser } = this.rules[index] as Rule
      const replaced = text.replace(pattern, (match, group: unknown) => {
        const kept = typeof group === 'string' && !isFromUser ? group : ''
        return confirm?.(match) === false ? match : kept + this.placeholderFor(match.slice(kept.length), label)
      })
      if (replaced !== text) return this.redactPlain(replaced, index + 1)
    }
    return text
  }

  /** Goes by quoted strings alone, so it serves too for JSON that was cut off, and for text that only begins like JSON. */
  private redactJson(text: string, nesting: number): string {
    let result = ''
    let previous = ''
    for (let at = 0; at < text.length; ) {
      const found = text.indexOf('"', at)
      const open = found < 0 ? text.length : found
      const between = text.slice(at, open)
      const afterKey = AFTER_KEY.exec(between)?.[0]
      const isSensitive = afterKey !== undefined && this.isSensitiveField(previous)
      result += this.redactBetween(between, isSensitive ? afterKey.length : -1)
      if (found < 0) break
      const end = valueEnd(text, open)
      at = end === UNCLOSED ? text.length : end
      const quoted = text.slice(open, at)
      const { value, isClosed } = readString(quoted)
      const redacted =
        isSensitive && between === afterKey ? this.placeholderFor(value) : this.redact(value, nesting + 1)
      result += redacted === value ? quoted : JSON.stringify(redacted).slice(0, isClosed ? undefined : -1)
      previous = value
    }
    return result
  }

  /** A number that is replaced becomes a string. */
  private redactBetween(between: string, sensitiveAt: number): string {
    if (!BETWEEN_JSON_STRINGS.test(between)) return this.redactPlain(between)
    return between.replace(JSON_NUMBER, (number, at: number) => {
      const redacted = at === sensitiveAt ? this.placeholderFor(number) : this.redactPlain(number)
      return redacted === number ? number : JSON.stringify(redacted)
    })
  }
}

function readString(quoted: string): { value: string; isClosed: boolean } {
  const readings = [quoted, `${quoted.replace(/\\(?:u[\da-f]{0,3})?$/i, '')}"`]
  for (const reading of readings) {
    try {
      return { value: JSON.parse(reading), isClosed: reading === quoted }
    } catch {
      // It was cut off, or is no JSON string.
    }
  }
  const isClosed = quoted.length > 1 && quoted.endsWith('"')
  return { value: quoted.slice(1, isClosed ? -1 : undefined), isClosed }
}
