import type { z } from 'zod'
import { UserError } from '../support/errors.ts'
import { nearest, suggestion } from '../support/suggest.ts'
import { keysAt, settingsOf } from './schema-walk.ts'

/** Parses settings, or throws an error that names each wrong key. Values are left out, as they may be secrets. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  settings: unknown,
  sourceOf: (path: readonly PropertyKey[]) => string,
  prefix: readonly PropertyKey[] = [],
): z.output<Schema> {
  const result = schema.safeParse(settings)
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

function hintFor(key: string, schema: z.ZodType, path: readonly PropertyKey[]): string {
  const known = keysAt(schema, path)
  if (nearest(key, known)) return suggestion(key, known)
  // A right key at the wrong depth, as after a slip of indentation.
  const elsewhere = [...settingsOf(schema)].find((setting) => setting.path.includes(key))?.path
  return elsewhere
    ? `Did you mean "${elsewhere.slice(0, elsewhere.indexOf(key) + 1).join('.')}"?`
    : suggestion(key, known)
}
