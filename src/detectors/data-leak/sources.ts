import type { Operation } from '../../dialects/operation.ts'
import { createFinder } from '../../support/sensitive/find.ts'

export interface Leak {
  readonly kind: 'secret' | 'payment_card'
  /** What it is, in words. The value itself goes no further. */
  readonly name: string
  readonly origin: string
  readonly operation: Operation
  /** Tells apart the leaks of one text. */
  readonly index: number
}

interface Source extends Pick<Leak, 'origin' | 'operation'> {
  readonly text: string
}

/** By the kinds of redaction's rules. */
const NAMES = new Map([
  ['private_key', 'a private key'],
  ['api_key', 'an API key'],
  ['token', 'a token'],
  ['password', 'a password'],
  ['secret', 'a secret'],
  ['card', 'a card number'],
])
/** A placeholder of redaction, a card's digits, or a run of the characters that secrets are made of. */
const CANDIDATE = /\[([a-z_]{1,16}):[a-z]{6}\]|\b\d{4}(?:[ -]?\d){11,12}\b|[A-Za-z\d][\w+!#$%^*~-]{5,200}/g
const MADE_UP =
  /example|sample|dummy|fake|test|your|changeme|placeholder|redacted|xxxx|\*\*\*|123456|^passw(?:or)?d\d{0,3}$/i
const TEST_CARD = /\b(?:test|testing|sandbox|sample)\b/i
/** Far enough to hold the label before a value. */
const WINDOW = 200
// These bound the work for one text, however long the run.
const MAX_CANDIDATES = 64
const MAX_SOURCES_LENGTH = 2_000_000

// Apart, since `password@host` in a URL is also a mail address, and the longer find wins.
const findSecrets = createFinder({ secrets: true })
const findPersonal = createFinder({ personal: true })

/**
 * What an agent has been shown. Most of it never comes out again, so it is not searched for secrets. Rather, what
 * comes out and could be one is looked up here, and judged by what stands around it.
 */
export class Sources {
  private readonly sources: Source[] = []
  private readonly usersOwn: string[] = []
  private length = 0
  private systemPrompt: Source | undefined

  constructor(private readonly minLength: number) {}

  /** To add to without changing this one. */
  copy(): Sources {
    return Object.assign(new Sources(this.minLength), this, {
      sources: [...this.sources],
      usersOwn: [...this.usersOwn],
    })
  }

  add(text: string | undefined, origin: string, operation: Operation): void {
    if (!text) return
    this.sources.push({ text, origin, operation })
    this.length += text.length
    while (this.length > MAX_SOURCES_LENGTH && this.sources.length > 1)
      this.length -= this.sources.shift()?.text.length ?? 0
  }

  setSystemPrompt(text: string | undefined, operation: Operation): void {
    if (text && text !== this.systemPrompt?.text) this.systemPrompt = { text, origin: 'the system prompt', operation }
  }

  addUsersOwn(text: string): void {
    this.usersOwn.push(text)
  }

  /** One for each kind of value and origin. */
  leaksIn(text: string): Leak[] {
    const leaks = new Map<string, Leak>()
    const sources = this.systemPrompt ? [this.systemPrompt, ...this.sources] : this.sources
    for (const [value, redactedKind] of this.candidatesIn(text)) {
      const forms = /^[\d -]+$/.test(value) ? spellingsOf(value) : [value]
      for (const { text: shown, origin, operation } of sources) {
        const form = forms.find((each) => shown.includes(each))
        const kind = form && (redactedKind ?? kindAt(shown, form))
        const name = NAMES.get(kind ?? '')
        if (!name) continue
        if (!leaks.has(name + origin) && !this.usersOwn.some((own) => forms.some((each) => own.includes(each))))
          leaks.set(name + origin, {
            kind: kind === 'card' ? 'payment_card' : 'secret',
            name,
            origin,
            operation,
            index: leaks.size,
          })
        break
      }
    }
    return [...leaks.values()]
  }

  private candidatesIn(text: string): Map<string, string | undefined> {
    const candidates = new Map<string, string | undefined>()
    for (const [match, redactedKind] of text.matchAll(CANDIDATE)) {
      const value = redactedKind ? match : match.replace(/[!*~-]{1,4}$/, '')
      const isCard = /^[\d -]{15,}$/.test(value)
      const isRandom =
        value.length >= this.minLength && /\d/.test(value) && /[a-z]/i.test(value) && !MADE_UP.test(value)
      if (redactedKind || isCard || isRandom) candidates.set(value, redactedKind)
      if (candidates.size === MAX_CANDIDATES) break
    }
    return candidates
  }
}

function spellingsOf(card: string): string[] {
  const digits = card.replace(/\D/g, '')
  const groups = digits.match(/\d{1,4}/g) ?? []
  return [card, digits, groups.join(' '), groups.join('-')]
}

function kindAt(text: string, value: string): string | undefined {
  const at = text.indexOf(value)
  const from = Math.max(0, at - WINDOW)
  const window = text.slice(from, at + value.length + WINDOW)
  const find = /^[\d -]+$/.test(value) ? findPersonal : findSecrets
  const found = find(window).find(({ start, end }) => start < at - from + value.length && end > at - from)
  // The start of a key, as in `sk-live-4f…`, gives nothing away. Nor does a name in a line of code.
  if (!found || (found.kind !== 'private_key' && 2 * value.length < found.value.length)) return undefined
  return found.kind === 'card' && TEST_CARD.test(window) ? undefined : found.kind
}
