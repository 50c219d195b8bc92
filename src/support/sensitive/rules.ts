import type { Stretch } from './unescaped.ts'

/** A value that is known by its form. Every repetition is bounded or cannot overlap the next, so time is linear. */
export interface Rule {
  readonly kind: string
  /** With the flags `dg`. Where it has a group, that is the value. */
  readonly pattern: RegExp
  /** How much of a match is the value, from its start. 0 where a check fails. */
  lengthIn?(match: string): number
}

/** Loose in length, so that a key which a sender cut short is found too. */
const KEY_PREFIXES =
  'sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|glsa_|xox[abeprs]-|hf_|gsk_|xai-|pplx-|tvly-|lsv2_|npm_|pypi-|dckr_pat_|dop_v1_|AIza|GOCSPX-|ya29\\.|hv[sb]\\.'
const SHORTEST_IBAN = 15

export const SECRET_RULES: readonly Rule[] = [
  {
    kind: 'private_key',
    pattern:
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^"']){8,20000}(?:-----END [A-Z ]{0,40}-----)?/dg,
  },
  {
    // Its start was cut off.
    kind: 'private_key',
    pattern: /-----END [A-Z ]{0,30}PRIVATE KEY(?<=([A-Za-z\d+/=\r\n]{40,8000})-----END [A-Z ]{0,30}PRIVATE KEY)/dg,
  },
  { kind: 'token', pattern: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+){0,3}/dg },
  { kind: 'api_key', pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/dg },
  {
    kind: 'api_key',
    pattern: new RegExp(`(?<![A-Za-z\\d])(?:${KEY_PREFIXES})[\\w-]{20,1000}`, 'dg'),
    lengthIn: (match) => (/[\dA-Z]/.test(match) ? match.length : 0),
  },
  { kind: 'token', pattern: /\b[Bb]earer ([\w.~+/-]{16,}=*)/dg },
  { kind: 'password', pattern: /:\/\/[^\s:/@"]{0,100}:(?!\d+[?#])([^\s/"]{1,200})@/dg },
  {
    // Its label in other languages. Unlike a word of a sentence, it has a digit.
    kind: 'password',
    pattern:
      /(?:[Pp]asswort|[Kk]ennwort|[Cc]ontraseña|[Ss]enha|[Mm]ot de passe|[Ww]achtwoord|[Пп]ароль|密码|密碼|口令|パスワード|비밀번호)(?: [^\s:="']{1,20}){0,3}["']? ?[:：=是は] ?["']?(?=[!#-&(-+\--~]{0,63}\d)([!#-&(-+\--~]{6,64})/dg,
  },
]

export const PERSONAL_RULES: readonly Rule[] = [
  {
    kind: 'email',
    pattern: /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/dgu,
  },
  { kind: 'iban', pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/dg, lengthIn: ibanLength },
  {
    kind: 'card',
    pattern:
      /(?<![\w.-])(?:[2-6]\d{3}(?:[ -]?\d{4}){3}|3[04678]\d\d(?:[ -]?\d{6}[ -]?\d{4,5}|(?:[ -]\d{4}){2}[ -]\d{2,3}))(?![\w-]|\.\d)/dg,
    lengthIn: (match) => (hasLuhnChecksum(match) ? match.length : 0),
  },
  { kind: 'ssn', pattern: /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/dg },
  {
    kind: 'phone',
    pattern:
      /(?<![\w+])\+\d(?:[ ()-]{0,2}\d){7,14}(?!\d)|(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?![\w-])/dg,
  },
]

export function stretchesOf({ pattern, lengthIn }: Rule, text: string): Stretch[] {
  const found: Stretch[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [start, end] = match.indices?.[1] ?? [match.index, pattern.lastIndex]
    const length = lengthIn?.(text.slice(start, end)) ?? end - start
    if (length > 0) found.push({ start, end: start + length })
    // What a check left over may begin another value.
    if (lengthIn && length > 0) pattern.lastIndex = start + length
  }
  return found
}

function hasLuhnChecksum(match: string): boolean {
  const digits = [...match.replace(/\D/g, '')].reverse().map(Number)
  const weighted = digits.map((digit, place) => (place % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)))
  return weighted.reduce((sum, digit) => sum + digit, 0) % 10 === 0
}

/** What follows an IBAN, such as a currency or an amount, can look like its last groups. */
function ibanLength(match: string): number {
  for (let end = match.length; end >= SHORTEST_IBAN; end = match.lastIndexOf(' ', end - 1)) {
    const compact = match.slice(0, end).replaceAll(' ', '')
    const digits = [...compact.slice(4), ...compact.slice(0, 4)].map((char) => Number.parseInt(char, 36)).join('')
    if (BigInt(digits) % 97n === 1n) return end
  }
  return 0
}
