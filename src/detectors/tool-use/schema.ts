import { Validator } from '@cfworker/json-schema'
import type { Caches } from '../../support/caches.ts'
import { perObject } from '../../support/caches.ts'

/** How arguments break a schema. */
export interface Violation {
  readonly text: string
  readonly field: string
  readonly isMissing: boolean
}

/** A schema comes in a span, so anyone can write one. Each reference can double the work, and a pattern can take hours. */
const MAX_REFERENCES = 12
const UNSAFE_KEYWORDS = new Set(['pattern', 'format'])

const validatorOf = perObject((schema: object): Validator | false => {
  const json = JSON.stringify(schema)
  if (json.split(/"\$(?:recursiveR|r)ef"/).length > MAX_REFERENCES + 1 || json.includes('"patternProperties"'))
    return false
  const safe = JSON.parse(json, (key, value) => {
    if (typeof value !== 'string') return value
    // Gemini writes types in capitals.
    return UNSAFE_KEYWORDS.has(key) ? undefined : key === 'type' ? value.toLowerCase() : value
  })
  return new Validator(safe, '2020-12')
})

/** Undefined where the arguments fit, or the schema cannot be used. */
export function violationOf(schema: object, given: unknown, caches: Caches): Violation | undefined {
  try {
    const validator = validatorOf(schema, caches)
    const errors = validator ? validator.validate(given).errors : []
    const last = errors.find(({ keywordLocation }) => keywordLocation === '#/required') ?? errors.at(-1)
    if (!last) return undefined
    const field = decodeURIComponent(last.instanceLocation.slice(2)).replaceAll('/', '.')
    const missing = last.keyword === 'required' ? /"(.*)"/.exec(last.error)?.[1] : undefined
    if (missing === undefined)
      return { text: `\`${field}\` breaks the schema's \`${last.keyword}\``, field, isMissing: false }
    return {
      text: `\`${field ? `${field}.` : ''}${missing}\` is missing`,
      field: missing,
      isMissing: last.keywordLocation === '#/required',
    }
  } catch {
    // A reference that leads nowhere, or in a circle, is the schema's fault and not the call's.
    return undefined
  }
}
