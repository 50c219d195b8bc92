import type { Json } from '../detectors/evidence.ts'
import type { Operation } from '../dialects/operation.ts'
import { type Caches, perText } from '../support/caches.ts'
import { createFinder, type SensitiveValue } from '../support/sensitive/find.ts'
import { describesSecret, isSecretName } from '../support/sensitive/names.ts'
import { replaceValues } from '../support/sensitive/replace.ts'
import { detached, excerpt } from '../support/text.ts'
import type { Finding } from './finding.ts'
import { KnownSecrets } from './known-secrets.ts'

const MASK = '[secret]'
/** These fields of evidence are ours, and the page finds its way by them. */
const STRUCTURAL_FIELD = /^type$|(?:span|trace)_ids?$/
/** No secret that can be told by its form or its label is shorter. */
const SHORTEST_TELLING_TEXT = 9
const SEARCHED_LENGTH = 8192

const secretsIn = perText(createFinder({ secrets: true }), 0)

/** The start of a text, on one line, with no secret in it. */
export function maskedExcerpt(text: string, caches: Caches): string {
  // Far more is searched than is shown, since a secret that is cut off may not be recognised.
  return detached(excerpt(withoutSecrets(detached(text.slice(0, SEARCHED_LENGTH)), caches)))
}

/** With the secrets hidden that their form or their label gives away. */
export function withoutSecrets(text: string, caches: Caches): string {
  return text.length < SHORTEST_TELLING_TEXT ? text : replaceValues(text, secretsIn(text, caches), () => MASK)
}

/**
 * Hides the secrets in what the findings of one run quote. A quote is often cut, or lacks the name that gave a secret
 * away, so the secrets are first learned from the whole of the run's spans, and then known by their pieces.
 */
export class Masker {
  private readonly known = new KnownSecrets()
  /** Spans and messages. A history that is sent again with each call has the same messages. */
  private readonly seen = new WeakSet<object>()
  private history: readonly { readonly operation: Operation }[] = []
  private learned = 0
  /** With the number of secrets that were known then. */
  private readonly masked = new WeakMap<Finding, { readonly size: number; readonly masked: Finding }>()

  constructor(private readonly caches: Caches) {}

  /** `history` is the array given before, perhaps longer, unless the past changed. */
  mask(finding: Finding, history: Masker['history']): Finding {
    if (history !== this.history) this.learned = 0
    this.history = history
    for (; this.learned < history.length; this.learned++) this.learnFrom(history[this.learned]?.operation)
    const { size } = this.known
    const before = this.masked.get(finding)
    const masked = before?.size === size ? before.masked : this.maskAnew(finding)
    this.masked.set(finding, { size, masked })
    return masked
  }

  private maskAnew(finding: Finding): Finding {
    return {
      ...finding,
      message: this.maskText(finding.message),
      advice: this.maskText(finding.advice),
      subject: finding.subject && this.maskText(finding.subject),
      evidence: this.maskValue(finding.evidence, '') as Finding['evidence'],
    }
  }

  private learnFrom(operation: Operation | undefined): void {
    // Without recursion, since an application's state can be nested to any depth.
    const due: [value: unknown, isSecret: boolean][] = [[operation, false]]
    for (let next = due.pop(); next; next = due.pop()) {
      const [value, isSecret] = next
      if (isSecret && (typeof value === 'string' || typeof value === 'number')) this.known.add(String(value))
      else if (typeof value === 'string') for (const secret of this.secretsIn(value)) this.known.add(secret.value)
      else if (typeof value === 'object' && value !== null && !this.seen.has(value)) {
        if (value === operation || 'parts' in value) this.seen.add(value)
        for (const [key, item] of Object.entries(value))
          due.push([item, isSecret ? !describesSecret(key) : isSecretName(key)])
      }
    }
  }

  private maskValue(value: Json | undefined, key: string): Json | undefined {
    if (STRUCTURAL_FIELD.test(key)) return value
    if (typeof value === 'string') return isSecretName(key) ? MASK : this.maskText(value)
    if (typeof value === 'number') return this.known.has(String(value)) ? MASK : value
    if (typeof value !== 'object' || value === null) return value
    if (Array.isArray(value)) return value.map((item) => this.maskValue(item, key) ?? null)
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [this.maskText(name), this.maskValue(item, name)]),
    )
  }

  private maskText(text: string): string {
    const withoutKnown = replaceValues(text, this.known.piecesIn(text), () => MASK)
    return withoutSecrets(withoutKnown, this.caches).toWellFormed()
  }

  private secretsIn(text: string): readonly SensitiveValue[] {
    return text.length < SHORTEST_TELLING_TEXT ? [] : secretsIn(text, this.caches)
  }
}
