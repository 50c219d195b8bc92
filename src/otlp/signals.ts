export type Signal = 'traces' | 'logs' | 'metrics'

export const SIGNALS: readonly Signal[] = ['traces', 'logs', 'metrics']

export const GRPC_METHODS: Readonly<Record<Signal, string>> = {
  traces: '/opentelemetry.proto.collector.trace.v1.TraceService/Export',
  logs: '/opentelemetry.proto.collector.logs.v1.LogsService/Export',
  metrics: '/opentelemetry.proto.collector.metrics.v1.MetricsService/Export',
}

export const httpPathOf = (signal: Signal): string => `/v1/${signal}`

export type Encoding = 'protobuf' | 'json'

export const CONTENT_TYPES: Readonly<Record<Encoding, string>> = {
  protobuf: 'application/x-protobuf',
  json: 'application/json',
}

/** The encoding that a Content-Type header names, whatever its case and parameters. */
export function encodingOf(contentType: string | undefined): Encoding | undefined {
  const mediaType = contentType?.split(';')[0]?.trim().toLowerCase()
  if (mediaType === CONTENT_TYPES.json) return 'json'
  return mediaType === CONTENT_TYPES.protobuf || mediaType === 'application/protobuf' ? 'protobuf' : undefined
}
