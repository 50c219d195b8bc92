import { parse } from 'yaml'
import type { z } from 'zod'
import { UserError } from '../support/errors.ts'
import { nearest, suggestion } from '../support/suggest.ts'
import { isSettings } from './merge.ts'
import { keysAt, settingsOf } from './schema-walk.ts'

/** Parses settings, or throws an error that names each wrong key. Values are left out, as they may be secrets. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  settings: unknown,
  sourceOf: (path: readonly PropertyKey[]) => string,
  prefix: readonly PropertyKey[] = [],
): z.output<Schema> {
  const strict = schema.safeParse(settings)
  const result = strict.success ? strict : schema.safeParse(strict.error.issues.reduce(unquote, settings))
  if (result.success) return result.data
  const faults = result.error.issues.flatMap((issue) => {
    const describe = (path: readonly PropertyKey[], fault: (name: string) => string): string =>
      `${sourceOf([...prefix, ...path])}: ${fault([...prefix, ...path].join('.'))}`
    if (issue.code !== 'unrecognized_keys') return describe(issue.path, (name) => `${name}: ${issue.message}.`)
    return issue.keys.map((key) =>
      describe([...issue.path, key], (name) => `unknown key "${name}". ${hintFor(key, schema, issue.path)}`),
    )
  })
  throw new UserError(faults.join('\n'))
}

const QUOTED = { number: /^-?\d+(?:\.\d+)?$/, boolean: /^(?:true|false)$/ }

/** Templates quote every value, so "30" and "true" are taken where a number or a switch belongs. */
function unquote(settings: unknown, issue: z.core.$ZodIssue): unknown {
  const form = issue.code === 'invalid_type' ? QUOTED[issue.expected as keyof typeof QUOTED] : undefined
  const replace = (value: unknown, [key, ...rest]: readonly PropertyKey[]): unknown => {
    if (key === undefined) return typeof value === 'string' && form?.test(value) ? parse(value) : value
    if (Array.isArray(value)) return value.with(Number(key), replace(value[Number(key)], rest))
    return isSettings(value) ? { ...value, [key]: replace(value[String(key)], rest) } : value
  }
  return form ? replace(settings, issue.path) : settings
}

function hintFor(key: string, schema: z.ZodType, path: readonly PropertyKey[]): string {
  const known = keysAt(schema, path)
  if (nearest(key, known)) return suggestion(key, known)
  // A right key at the wrong depth, as after a slip of indentation.
  const elsewhere = [...settingsOf(schema)].find((setting) => setting.path.includes(key))?.path
  return elsewhere
    ? `Did you mean "${elsewhere.slice(0, elsewhere.indexOf(key) + 1).join('.')}"?`
    : suggestion(key, known)
}
