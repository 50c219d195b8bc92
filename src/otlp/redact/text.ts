import { createHmac, randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { MEGABYTE } from '../../support/bytes.ts'
import { digest } from '../../support/hash.ts'
import { createFinder, type Finder } from '../../support/sensitive/find.ts'
import { isSecretName } from '../../support/sensitive/names.ts'
import { replaceValues } from '../../support/sensitive/replace.ts'
import { detached } from '../../support/text.ts'
import { LIST_FIELDS, messageListIn } from './message-list.ts'
import type { RedactSettings } from './settings.ts'

const TAG_LENGTH = 6
const KEY_BYTES = 32
const SHORTEST_REMEMBERED = 256
const CACHE_BYTES = 16 * MEGABYTE
const ENTRY_OVERHEAD_BYTES = 160
const PLACEHOLDER = /^\[[a-z_]{1,16}:[a-z]{6}\]$/

export function newRedactionKey(): string {
  return randomBytes(KEY_BYTES).toString('base64url')
}

/** Puts placeholders in the place of what the settings call sensitive. The rest keeps its spelling. */
export class TextRedactor {
  private readonly find: Finder
  private readonly key: string
  private readonly listFields: readonly string[]
  /** Empty for a text that stays as it is. */
  private readonly redacted = new LRUCache<string, string>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (text) => 2 * text.length + ENTRY_OVERHEAD_BYTES,
  })

  constructor(private readonly settings: RedactSettings) {
    this.find = createFinder(settings)
    this.key = settings.key || newRedactionKey()
    this.listFields = LIST_FIELDS.filter((name) => !this.isSensitiveField(name))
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

  /** A model call sends its whole history again, so a list of messages is redacted a message at a time, each once. */
  redact(text: string): string {
    if (text.length < SHORTEST_REMEMBERED) return this.replaceIn(text)
    const listIn = (json: string) => messageListIn(json, this.listFields)
    const list = listIn(text)
    if (!list) return this.redactOnce(text)
    const frame = this.redactOnce(text.slice(0, list.start) + text.slice(list.end))
    const at = listIn(frame)?.start
    if (at === undefined) return this.redactOnce(text)
    const pieces = list.pieces.map((piece) => (piece.startsWith('{') ? this.redactOnce(piece) : piece))
    return frame.slice(0, at) + pieces.join('') + frame.slice(at)
  }

  /** By its digest, so that no secret stays in memory. */
  private redactOnce(text: string): string {
    const key = digest(text)
    const known = this.redacted.get(key)
    if (known !== undefined) return known || text
    const redacted = this.replaceIn(text)
    this.redacted.set(key, redacted === text ? '' : detached(redacted))
    return redacted
  }

  private replaceIn(text: string): string {
    return replaceValues(text, this.find(text), ({ value, kind }) => this.placeholderFor(value, kind))
  }
}
