# An OpenTelemetry Collector (the contrib distribution) in front of several `spanwatch serve` processes.
# SPANWATCH_PEERS is a DNS name with an address for each of them, and SPANWATCH_FIRST_PEER names one.
# Applications send SPANWATCH_TOKEN too.
extensions:
  bearertokenauth:
    token: ${env:SPANWATCH_TOKEN}

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 0.0.0.0:4317
        max_recv_msg_size_mib: 64
        auth: { authenticator: bearertokenauth }
      http:
        endpoint: 0.0.0.0:4318
        max_request_body_size: 67108864
        auth: { authenticator: bearertokenauth }

processors:
  # Past this share of the container's memory, senders are told to retry.
  memory_limiter:
    check_interval: 1s
    limit_percentage: 75
    spike_limit_percentage: 25
  # The balancer would scatter log records that have no trace id, as those of coding agents have not, and each
  # process would count the same run's cost. So they all go to one. A filter drops what its condition matches.
  filter/with_trace:
    logs:
      log_record: ["trace_id == TraceID(0x00000000000000000000000000000000)"]
  filter/without_trace:
    logs:
      log_record: ["trace_id != TraceID(0x00000000000000000000000000000000)"]

# Nothing is queued: a sender gets its answer once spanwatch has stored the records, so a restart here loses none.
exporters:
  loadbalancing:
    # Each trace stays with one process. Conversations are assembled from the shared ClickHouse.
    routing_key: traceID
    resolver:
      dns:
        hostname: ${env:SPANWATCH_PEERS:-spanwatch}
        port: "4317"
    # Retries are made here and not for each peer, so that they go to whichever peers are there by then.
    timeout: 30s
    retry_on_failure: &retries
      enabled: true
      initial_interval: 500ms
      max_interval: 2s
      max_elapsed_time: 60s
    sending_queue:
      enabled: false
    protocol:
      otlp:
        timeout: 20s
        tls:
          insecure: true
        headers:
          authorization: Bearer ${env:SPANWATCH_TOKEN}
        retry_on_failure:
          enabled: false
        sending_queue:
          enabled: false
  otlp/first:
    endpoint: ${env:SPANWATCH_FIRST_PEER:-spanwatch-0.spanwatch}:4317
    timeout: 20s
    tls:
      insecure: true
    headers:
      authorization: Bearer ${env:SPANWATCH_TOKEN}
    retry_on_failure: *retries
    sending_queue:
      enabled: false

service:
  extensions: [bearertokenauth]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [loadbalancing]
    logs/with_trace:
      receivers: [otlp]
      processors: [memory_limiter, filter/with_trace]
      exporters: [loadbalancing]
    logs/without_trace:
      receivers: [otlp]
      processors: [memory_limiter, filter/without_trace]
      exporters: [otlp/first]
    metrics:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp/first]
