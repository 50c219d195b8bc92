import { createHmac, randomBytes } from 'node:crypto'
import { createFinder, type Finder } from '../../support/sensitive/find.ts'
import { isSecretName } from '../../support/sensitive/names.ts'
import { replaceValues } from '../../support/sensitive/replace.ts'
import type { RedactSettings } from './settings.ts'

const TAG_LENGTH = 6
const KEY_BYTES = 32
const PLACEHOLDER = /^\[[a-z_]{1,16}:[a-z]{6}\]$/

export function newRedactionKey(): string {
  return randomBytes(KEY_BYTES).toString('base64url')
}

/** Puts placeholders in the place of what the settings call sensitive. The rest keeps its spelling. */
export class TextRedactor {
  private readonly find: Finder
  private readonly key: string

  constructor(private readonly settings: RedactSettings) {
    this.find = createFinder(settings)
    this.key = settings.key || newRedactionKey()
  }

  isSensitiveField(name: string): boolean {
    return this.settings.fields.includes(name) || (this.settings.secrets && isSecretName(name))
  }

  /**
   * Equal values get equal placeholders and others different ones, so that detectors can still tell a repeat from
   * progress. The tag is in letters, since they disregard what looks like a generated id.
   */
  placeholderFor(value: string, kind = 'redacted'): string {
    if (value === '' || PLACEHOLDER.test(value)) return value
    const bytes = createHmac('sha256', this.key).update(value).digest().subarray(0, TAG_LENGTH)
    return `[${kind}:${String.fromCharCode(...bytes.map((byte) => 0x61 + (byte % 26)))}]`
  }

  redact(text: string): string {
    return replaceValues(text, this.find(text), ({ value, kind }) => this.placeholderFor(value, kind))
  }
}
