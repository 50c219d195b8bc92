import { z } from 'zod'
import { SEVERITIES } from '../../detectors/detector.ts'

const MAX_WAIT_MS = 30_000

const name = z.string().optional()
const severity = z.enum(SEVERITIES).default('info')
const wholeNumber = (max: number) => z.coerce.number().int().min(0).max(max)

export const traceId = z
  .string()
  .regex(/^[\da-f]{32}$/i, 'A trace id is 32 hexadecimal digits.')
  .toLowerCase()

export const verdictQuery = z.strictObject({ wait_ms: wholeNumber(MAX_WAIT_MS).default(2000) })

export const streamQuery = z.strictObject({
  severity,
  service: name,
  agent: name,
  trace_id: traceId.optional(),
  conversation_id: name,
})
