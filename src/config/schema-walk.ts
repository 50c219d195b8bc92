import { z } from 'zod'

export interface Setting {
  readonly path: readonly string[]
  readonly schema: z.ZodType
}

/** A schema without its default, optionality or transformation. */
export function bare(schema: z.ZodType): z.ZodType {
  if (schema instanceof z.ZodPipe)
    return bare((schema.in instanceof z.ZodTransform ? schema.out : schema.in) as z.ZodType)
  const { innerType } = schema.def as { innerType?: z.ZodType }
  return innerType ? bare(innerType) : schema
}

/** Every setting that is not a section. */
export function* settingsOf(schema: z.ZodType, path: readonly string[] = []): Generator<Setting> {
  const section = bare(schema)
  if (!(section instanceof z.ZodObject)) return yield { path, schema }
  for (const [key, inner] of Object.entries(section.shape)) yield* settingsOf(inner, [...path, key])
}

/** The keys that the section at `path` takes. */
export function keysAt(schema: z.ZodType, path: readonly PropertyKey[]): string[] {
  const section = bare(schema)
  const [key, ...rest] = path
  if (section instanceof z.ZodUnion) return section.options.flatMap((option) => keysAt(option as z.ZodType, path))
  if (key === undefined) return section instanceof z.ZodObject ? Object.keys(section.shape) : []
  if (section instanceof z.ZodArray) return keysAt(section.element as z.ZodType, rest)
  if (section instanceof z.ZodRecord) return keysAt(section.valueType as z.ZodType, rest)
  const inner = section instanceof z.ZodObject ? section.shape[String(key)] : undefined
  return inner ? keysAt(inner, rest) : []
}
