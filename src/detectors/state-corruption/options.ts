import { z } from 'zod'

const field = z.string().min(1).describe("A field's name, or the end of its dotted path, such as `order.total`.")

const boundSchema = z
  .strictObject({
    field,
    min: z.number().optional().describe('The least value allowed.'),
    max: z.number().optional().describe('The greatest value allowed.'),
  })
  .refine(({ min, max }) => min !== undefined || max !== undefined, 'give min, max or both')
  .refine(({ min, max }) => min === undefined || max === undefined || min <= max, 'min must not be over max')

const relationSchema = z.strictObject({
  field,
  must_be: z.enum(['<', '<=', '==', '!=', '>=', '>']).describe('How it must compare with the other.'),
  other: z.string().min(1).describe('A field beside it, or a whole dotted path.'),
})

export const optionsSchema = z.strictObject({
  missing_fields: z.int().min(1).default(3).describe('How many fields must vanish at once.'),
  velocity_reversals: z.int().min(1).default(5).describe('How many times a field must turn back, for `velocity`.'),
  velocity_states: z.int().min(3).default(8).describe('Within how many states.'),
  bounds: z
    .array(boundSchema)
    .default([])
    .describe(
      'Your own ranges, each with `field`, `min` and `max`. One for an age or price replaces the built-in one.',
    ),
  cross_field: z
    .array(relationSchema)
    .default([])
    .describe(
      'Your own rules between two fields, each with `field`, `must_be` (`<`, `<=`, `==`, `!=`, `>=`, `>`) and `other`.',
    ),
  ignore_fields: z.array(field).default([]).describe('Fields that are never checked, with all that they hold.'),
  wrappers: z
    .array(z.string().min(1))
    .default(['json', 'state', 'data', 'body', 'payload', 'values'])
    .describe('Top-level keys whose fields are read as if they stood at the top.'),
})

export type Options = z.output<typeof optionsSchema>
export type Bound = z.output<typeof boundSchema>
export type Relation = z.output<typeof relationSchema>
