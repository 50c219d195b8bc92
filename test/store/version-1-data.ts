/** What test/fixtures/schema-version-1.sql holds. */
import type { AttributeValue } from '../../src/otlp/types.ts'
import { packagePath } from '../../src/support/paths.ts'
import { plainLog, plainSpan } from '../support/otlp-arbitraries.ts'
import { sampleFinding, sampleMark, sampleSummary } from './samples.ts'

export const DUMP_PATH = packagePath('test/fixtures/schema-version-1.sql')

const attributes = new Map<string, AttributeValue>([
  ['scalars', ['é', true, 2n ** 62n, 1.5, Number.NaN, Uint8Array.of(0, 255), null]],
  ['map', new Map([['2', 1n]])],
  ['count', 3n],
])
const attributed = { attributes, droppedAttributesCount: 1 }

export const { traceId, spanId } = plainSpan(1)
export const batch = {
  spans: [
    plainSpan(1, {
      ...attributed,
      events: [{ timeNs: 7n, name: 'retry', ...attributed }],
      links: [{ traceId, spanId, traceState: 'a=b', flags: 1, ...attributed }],
    }),
    plainSpan(2, { name: 'cut \ud83d', endNs: 2n ** 64n - 1n }),
  ],
  logs: [plainLog(attributes)],
}
export const finding = sampleFinding('first', traceId)
export const summary = sampleSummary(traceId, { conversation_id: 'chat', ending: null, first_message: null, steps: 0 })
export const mark = sampleMark('first', traceId)
export const embedded = { text: 'hello', vector: Float32Array.of(0.6, -0.8) }
export const entry = { queue: 'traces', sequence: 1, traceId, itemId: spanId, payload: '' }
