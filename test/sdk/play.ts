import { toPlain } from '../../src/dialects/plain-value.ts'

const toHrTime = (ns) => [Number(ns / 1_000_000_000n), Number(ns % 1_000_000_000n)]
const common = (record) => ({
  attributes: toPlain(record.attributes),
  resource: { attributes: toPlain(record.resource.attributes) },
  instrumentationScope: record.scope,
  droppedAttributesCount: record.droppedAttributesCount,
})

function asSdkSpan(span) {
  const { traceId, spanId, parentSpanId } = span
  return {
    ...common(span),
    spanContext: () => ({ traceId, spanId, traceFlags: 1 }),
    parentSpanContext: parentSpanId ? { traceId, spanId: parentSpanId } : undefined,
    name: span.name,
    kind: span.kind - 1,
    startTime: toHrTime(span.startNs),
    endTime: toHrTime(span.endNs),
    status: { code: span.statusCode, message: span.statusMessage },
    events: span.events.map(({ name, timeNs, attributes }) => ({
      name,
      time: toHrTime(timeNs),
      attributes: toPlain(attributes),
    })),
  }
}

function asSdkLog(log) {
  const { traceId, spanId, eventName } = log
  const times = { hrTime: toHrTime(log.timeNs), hrTimeObserved: toHrTime(log.observedTimeNs) }
  return {
    ...common(log),
    ...times,
    spanContext: traceId ? { traceId, spanId } : undefined,
    eventName,
    body: toPlain(log.body),
  }
}

/** Gives recorded spans and log records to a processor, in the order in which its application would have. */
export function play(processor, spans, logs = []) {
  const moments = [
    ...spans.flatMap((recorded) => {
      const span = asSdkSpan(recorded)
      return [
        [recorded.startNs, () => processor.onStart(span)],
        [recorded.endNs, () => processor.onEnd(span)],
      ]
    }),
    ...logs.map((log) => [log.timeNs || log.observedTimeNs, () => processor.logRecordProcessor.onEmit(asSdkLog(log))]),
  ]
  for (const [, happen] of moments.sort(([a], [b]) => Number(a - b))) happen()
}
