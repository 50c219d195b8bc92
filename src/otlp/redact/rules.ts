/** Every repetition is bounded or cannot overlap the next, so each rule runs in linear time. */
export interface Rule {
  readonly label: string
  /** Where one of ours has a group, the text of that group is kept, and the rest of the match replaced. */
  readonly pattern: RegExp
  readonly isFromUser?: boolean
  confirm?(match: string): boolean
}

const SECRET_WORDS =
  'pass(?:word|wd|phrase)|secret|(?:api|access|secret|private)[_-]?key|(?:access|refresh|auth|api|session|id)[_-]?token'

/** The name of an attribute or JSON key whose value is a secret. */
export const SECRET_FIELD = new RegExp(`(?:${SECRET_WORDS}|authorization|cookie|^token)$`, 'i')

export const SECRET_RULES: readonly Rule[] = [
  {
    label: 'private_key',
    pattern: /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\w\s+/=\\]*(?:-----END [A-Z ]{0,30}KEY-----)?/g,
  },
  { label: 'token', pattern: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g },
  { label: 'api_key', pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g },
  {
    label: 'api_key',
    pattern:
      /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|gsk_|xai-|npm_|AIza)[\w-]{20,}/g,
    confirm: (match) => /[\dA-Z]/.test(match),
  },
  { label: 'token', pattern: /(\b(?:Bearer|Authorization: Basic) )[\w.~+/-]{16,}=*/g },
  { label: 'password', pattern: /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g },
  {
    label: 'secret',
    pattern: new RegExp(`((?:${SECRET_WORDS})["']? {0,3}[=:] {0,3}["']?)[^\\s"'&,;\\[\\\\]{4,}`, 'gi'),
  },
]

export const PERSONAL_RULES: readonly Rule[] = [
  {
    label: 'email',
    pattern: /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu,
  },
  { label: 'iban', pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g, confirm: hasIbanChecksum },
  {
    label: 'card',
    pattern: /(?<![\w.-])(?:[2-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?![\w-])/g,
    confirm: hasLuhnChecksum,
  },
  { label: 'ssn', pattern: /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/g },
  {
    label: 'phone',
    pattern: /(?<![\w+])\+\d(?:[ ()-]{0,2}\d){7,14}(?!\d)|(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}(?![\w-])/g,
  },
]

function hasLuhnChecksum(match: string): boolean {
  const digits = [...match.replace(/\D/g, '')].reverse().map(Number)
  const weighted = digits.map((digit, place) => (place % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)))
  return weighted.reduce((sum, digit) => sum + digit, 0) % 10 === 0
}

function hasIbanChecksum(match: string): boolean {
  const compact = match.replaceAll(' ', '')
  const digits = [...compact.slice(4), ...compact.slice(0, 4)].map((char) => Number.parseInt(char, 36)).join('')
  return BigInt(digits) % 97n === 1n
}
