import { z } from 'zod'
import type { LogRecord, Span } from '../otlp/types.ts'
import type { Dialect, Reading } from './dialect.ts'
import { FRAMEWORKS } from './frameworks/index.ts'
import { readContent, readGenAi } from './gen-ai.ts'
import { MessageReader } from './messages/message-reader.ts'
import type { Operation } from './operation.ts'
import { readSignals } from './signals.ts'
import { SpanView } from './span-view.ts'
import { toOperation } from './to-operation.ts'

export const mappingSchema = z.strictObject({})

export type MappingSettings = z.output<typeof mappingSchema>

/** `logs` are the records that carry the span's ids, in the order of their times. It never throws. */
export type Mapper = (span: Span, logs: readonly LogRecord[]) => Operation

/** Keep one mapper for a whole stream of spans: it remembers the messages that it has read. */
export function createMapper(_settings: MappingSettings): Mapper {
  const reader = new MessageReader()
  return (span, logs) => {
    try {
      const view = new SpanView(span, logs, reader)
      const reading = read(view, FRAMEWORKS)
      const signals = readSignals(view, reading.state)
      return toOperation(span, reading, [...view.gaps], signals)
    } catch {
      // Values nested deeper than the stack.
      return toOperation(span, {}, ['wrong_type'])
    }
  }
}

/** Stand-in spans for senders whose model and tool calls exist only as log records. */
export function spansFromLogs(_logs: readonly LogRecord[]): Span[] {
  return []
}

function read(span: SpanView, dialects: readonly Dialect[]): Reading {
  const reading = readGenAi(span)
  for (const dialect of dialects) {
    if (!dialect.matches(span)) continue
    const own = dialect.read(span, reading)
    if (own.kind !== undefined && own.kind !== reading.kind) overlay(reading, readContent(span, own.kind))
    overlay(reading, { dialect: dialect.name, ...own })
  }
  return reading
}

function overlay(reading: Record<string, unknown>, fields: Reading): void {
  for (const [key, value] of Object.entries(fields)) if (value !== undefined) reading[key] = value
}
