import { z } from 'zod'

function isPattern(source: string): boolean {
  try {
    return !new RegExp(source, 'u').test('')
  } catch {
    return false
  }
}

export const redactSchema = z.strictObject({
  secrets: z.boolean().default(false).describe('Replace API keys, tokens, private keys and passwords.'),
  personal: z
    .boolean()
    .default(false)
    .describe('Replace email addresses, phone numbers, card numbers, IBANs and US social security numbers.'),
  patterns: z
    .array(z.string().refine(isPattern, 'must be a regular expression that cannot match empty text'))
    .default([])
    .describe('Regular expressions of your own, whose matches are replaced.'),
  fields: z
    .array(z.string().min(1))
    .default([])
    .describe('Attributes, and keys inside JSON, whose values are replaced whole.'),
  key: z
    .string()
    .optional()
    .describe('A secret for the tags in placeholders. By default one is made, and kept in storage.'),
})

export type RedactSettings = z.output<typeof redactSchema>

export function isRedacting({ secrets, personal, patterns, fields }: RedactSettings): boolean {
  return secrets || personal || patterns.length + fields.length > 0
}
