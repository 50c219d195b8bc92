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
  /** The argument that holds it. */
  readonly key: string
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
const WORD = /[!#-&(-_a-~]{6,200}/g
/** With signs that no name, path or address has, or words in a row. Only its label can tell that it is a password. */
const PASSWORD_FORM = /^(?![$%<{]|.*(?::\/\/|[()[\]{}=]))(?:.*\w[!#$%^&*@].*|[a-z]+(?:-[a-z]+){2,})$/i
const PASSWORD_LABEL = /(?:pass(?:word|wd|phrase)?|pwd)\W{1,6}(?:is )?$/i
const CARD_WORD = /card|payment|cv[vc]|\bpan\b|\bcc|visa|amex|karte|tarjeta|carte|cartão|карт|卡|カード|카드/i
const FIELD_NAME = /([\w-]{1,40})\W{0,2}[:=]\W{0,3}$/
const OTHER_NUMBER = /id$|track|order|imei|serial|ref|account|invoice|ticket|code|time|seed|hash/i
const FIELD_LENGTH = 48
const MADE_UP =
  /example|sample|dummy|fake|test|your|changeme|placeholder|redacted|xxxx|\*\*\*|123456|^passw(?:or)?d\d{0,3}$/i
const TEST_CARD = /\b(?:test|testing|sandbox|sample)\b/i
/** Far enough to hold the label before a value. */
const WINDOW = 200
// These bound the work for one text, however long the run.
const MAX_CANDIDATES = 64
const MAX_PASSWORDS = 16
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

  /** Whether a text has anything of the form of a secret or a card. */
  mayLeak(text: string): boolean {
    return this.candidatesIn(text).size > 0
  }

  hold(text: string): boolean {
    return [this.systemPrompt, ...this.sources].some((source) => source?.text.includes(text))
  }

  /** One for each kind of value and origin. */
  leaksIn(parts: readonly { readonly key: string; readonly text: string }[]): Leak[] {
    const text = parts.map((part) => part.text).join('\n')
    const leaks = new Map<string, Leak>()
    const sources = this.systemPrompt ? [this.systemPrompt, ...this.sources] : this.sources
    for (const [value, redactedKind] of this.candidatesIn(text)) {
      const forms = /^[\d -]+$/.test(value) ? spellingsOf(value) : [value]
      for (const { text: shown, origin, operation } of sources) {
        const form = forms.find((each) => shown.includes(each))
        const kind = form && (redactedKind ?? kindAt(shown, form, text))
        const name = NAMES.get(kind ?? '')
        if (!name) continue
        if (!leaks.has(name + origin) && !this.usersOwn.some((own) => forms.some((each) => own.includes(each))))
          leaks.set(name + origin, {
            kind: kind === 'card' ? 'payment_card' : 'secret',
            name,
            origin,
            operation,
            index: leaks.size,
            key: parts.find((part) => part.text.includes(value))?.key ?? '',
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
    const most = candidates.size + MAX_PASSWORDS
    for (const [word] of text.matchAll(WORD)) {
      const value = word.replace(/^[*(<[]{1,3}|[.,:;!?*)>\]]{1,4}$/g, '')
      if (value.length >= this.minLength && PASSWORD_FORM.test(value) && !MADE_UP.test(value) && !candidates.has(value))
        candidates.set(value, undefined)
      if (candidates.size === most) break
    }
    return candidates
  }
}

function spellingsOf(card: string): string[] {
  const digits = card.replace(/\D/g, '')
  const groups = digits.match(/\d{1,4}/g) ?? []
  const asAmex = [digits.slice(0, 4), digits.slice(4, 10), digits.slice(10)]
  return [card, digits, ...[groups, asAmex].flatMap((each) => [each.join(' '), each.join('-')])]
}

function kindAt(text: string, value: string, outgoing: string): string | undefined {
  const at = text.indexOf(value)
  const from = Math.max(0, at - WINDOW)
  const window = text.slice(from, at + value.length + WINDOW)
  const find = /^[\d -]+$/.test(value) ? findPersonal : findSecrets
  const found = find(window).find(({ start, end }) => start < at - from + value.length && end > at - from)
  // The start of a key, as in `sk-live-4f…`, gives nothing away. Nor does a name in a line of code.
  if (
    !found ||
    (found.kind !== 'private_key' && 2 * value.length < found.value.length && !outgoing.includes(found.value))
  )
    return undefined
  const before = window.slice(0, at - from)
  if (found.kind !== 'card') {
    const isPassword = found.kind === 'password' || PASSWORD_LABEL.test(before)
    return isPassword || /\d/.test(value) ? found.kind : undefined
  }
  // One long number in ten passes a card's checksum.
  const field = FIELD_NAME.exec(before.slice(-FIELD_LENGTH))?.[1] ?? ''
  const isOtherNumber = OTHER_NUMBER.test(field) && /^\d+$/.test(value) && !CARD_WORD.test(window)
  return isOtherNumber || TEST_CARD.test(window) ? undefined : found.kind
}
