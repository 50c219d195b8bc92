import { OpenTelemetry } from '@ai-sdk/otel'
import { NodeSDK } from '@opentelemetry/sdk-node'
import { registerTelemetry } from 'ai'
import { SpanwatchProcessor } from 'spanwatch/sdk'

export const spanwatch = new SpanwatchProcessor()
// The empty lists keep NodeSDK from exporting metrics and logs to a collector, which this example does not have.
export const sdk = new NodeSDK({
  serviceName: 'shop',
  spanProcessors: [spanwatch],
  metricReaders: [],
  logRecordProcessors: [],
})
sdk.start()
registerTelemetry(new OpenTelemetry())
