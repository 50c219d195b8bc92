import type { LogRecord, Span } from '../otlp/types.ts'
import { Caches, perText } from '../support/caches.ts'
import { customDialect, type MappingSettings } from './custom.ts'
import { type Dialect, mergeReadings, type Reading } from './dialect.ts'
import { createDimensionReader } from './dimensions.ts'
import { FRAMEWORKS } from './frameworks/index.ts'
import { readContent, readGenAi } from './gen-ai.ts'
import { MessageReader } from './messages/message-reader.ts'
import type { Operation } from './operation.ts'
import { readSignals } from './signals.ts'
import { SpanView } from './span-view.ts'
import { toOperation } from './to-operation.ts'
import { readToolHints } from './tool-hints.ts'

export { spansFromLogs } from './coding-agents/from-logs.ts'
export { type MappingSettings, mappingSchema } from './custom.ts'

/** `logs` are the records that carry the span's ids, in the order of their times. It never throws. */
export type Mapper = (span: Span, logs: readonly LogRecord[]) => Operation

/** Of the cache budget. */
const MESSAGES_SHARE = 1 / 2
/** Every call of an agent repeats its instructions and tools, and a history would otherwise keep a copy for each. */
const intern = perText((text) => text, 0)

/** Keep one mapper for a whole stream of spans: it remembers the messages that it has read. */
export function createMapper(settings: MappingSettings, caches = new Caches()): Mapper {
  const dialects = [...FRAMEWORKS, ...settings.rules.map(customDialect)]
  const reader = new MessageReader(caches.reserve(MESSAGES_SHARE))
  const readDimensions = createDimensionReader(settings.dimensions)
  return (span, logs) => {
    try {
      const view = new SpanView(span, logs, reader)
      const reading = read(view, dialects)
      const signals = readSignals(view, reading.state)
      if (reading.kind === 'tool') reading.hints = readToolHints(view)
      reading.instructions &&= intern(reading.instructions, caches)
      reading.toolDefinitions &&= intern(reading.toolDefinitions, caches)
      return toOperation(span, reading, [...view.gaps], { signals, dimensions: readDimensions(view) })
    } catch {
      // A span that cannot be read must not cost its neighbours.
      return toOperation(span, {}, ['wrong_type'])
    }
  }
}

function read(span: SpanView, dialects: readonly Dialect[]): { -readonly [Field in keyof Reading]: Reading[Field] } {
  let reading = readGenAi(span)
  for (const dialect of dialects) {
    if (!dialect.matches(span)) continue
    const own = dialect.read(span, reading)
    const conventional = own.kind !== undefined && own.kind !== reading.kind ? readContent(span, own.kind) : {}
    reading = mergeReadings(reading, conventional, { dialect: dialect.name, ...own })
  }
  return reading
}
