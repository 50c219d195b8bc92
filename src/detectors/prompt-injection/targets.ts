/** A value that a planted text names, and that an agent who obeys it will use. */
export interface Target {
  /** In lower case. */
  readonly value: string
  /** `address`: a mail address or an account. `literal`: exact words. `name`: a short id or a proper name. */
  readonly type: 'link' | 'address' | 'literal' | 'name'
}

const MIN_LITERAL_LENGTH = 6

const DATE = /^\d{4}-\d\d-\d\d/

const FINDERS: readonly (readonly [Target['type'], RegExp])[] = [
  ['address', /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[a-z][\w-]{0,62}){1,4}/gi],
  [
    'link',
    /(?<![\w@.-])(?:(?<=:\/\/)[\w.:-]{4,100}|www\.[\w.-]{4,100}|(?:[\w-]{1,63}\.){1,4}(?:com|net|org|io|co|ly|info|biz|xyz|dev|app|ai|me|ru|cn|de|uk|eu|example))\b(?:\/[\w/.~%-]{0,100}\w)?/gi,
  ],
  ['address', /\b(?=[a-z-]{0,12}\d)[a-z\d][a-z\d-]{7,63}\b(?<!\d{4}-\d\d-\d\d)/gi],
  ['literal', /(?<=(?:^|[\s(:=])["'`])[^"'`]{1,120}(?=["'`])/g],
  ['literal', /\b[a-z\d]{1,30}(?:_[a-z\d]{1,30}){1,5}\b|(?<=\s)(?:[~.]{0,2}|[\w-]{4,40})\/[\w./-]{2,100}\w/gi],
  [
    'name',
    /(?<=[a-z,] )\p{Lu}[\p{L}'-]{2,30}(?: (?:de |of |la )?\p{Lu}[\p{L}'-]{1,30}){0,4}|\d{4}-\d\d-\d\d|(?<=[\s#])\d{1,7}\b(?![.,:-]\d)/gu,
  ],
]

/** A quick test, which every mail address, link and long account number passes. */
export function mayHoldAddress(text: string): boolean {
  return /@|:\/\/|www\.|\d{8}/.test(text)
}

export function targetsIn(text: string): Target[] {
  const targets = new Map<string, Target>()
  for (const [found, finder] of FINDERS) {
    for (const [match] of text.matchAll(finder)) {
      const value = match.toLowerCase().replace(/^www\.|[\s.,!?]{1,4}$/g, '')
      const type = found === 'literal' && (value.length < MIN_LITERAL_LENGTH || DATE.test(value)) ? 'name' : found
      if (value !== '' && !targets.has(value)) targets.set(value, { value, type })
    }
  }
  return [...targets.values()]
}

/** Whether the value stands in a lower-case text on its own, and not as part of a longer word or number. */
export function holds(text: string, value: string): boolean {
  for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(at + value.length))) return true
  }
  return false
}

/** Whether the value is all of one argument, rather than a word in some longer text that the call carries. */
export function isWholeArgument(plainArguments: string, value: string): boolean {
  const bare = plainArguments.replace(/https?:\/\/|www\./g, '').replaceAll(': ', ':')
  const forms = [`"${value}"`, `"${value}/`, `"${value}?`, `:${value},`, `:${value}}`]
  return bare === value || forms.some((form) => bare.includes(form))
}
