# Jaeger v2 in memory, with OTLP on 14317 and 14318 so that it can run beside spanwatch:
#   jaeger --config deploy/jaeger.yaml
#   spanwatch serve --forward http://localhost:14317
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:JAEGER_GRPC:-127.0.0.1:14317}
      http:
        endpoint: ${env:JAEGER_HTTP:-127.0.0.1:14318}

exporters:
  jaeger_storage_exporter:
    trace_storage: traces

extensions:
  jaeger_storage:
    backends:
      traces:
        memory:
          max_traces: 100000
  jaeger_query:
    storage:
      traces: traces
    http:
      endpoint: ${env:JAEGER_QUERY:-127.0.0.1:16686}
    grpc:
      endpoint: ${env:JAEGER_QUERY_GRPC:-127.0.0.1:16685}

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
  telemetry:
    metrics:
      level: none
