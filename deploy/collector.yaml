# An OpenTelemetry Collector (the contrib distribution) in front of several `spanwatch serve` processes.
# SPANWATCH_PEERS is a DNS name with an address for each of them.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 0.0.0.0:4317
        max_recv_msg_size_mib: 64
      http:
        endpoint: 0.0.0.0:4318
        max_request_body_size: 67108864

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
    retry_on_failure:
      enabled: true
      max_elapsed_time: 0s
    sending_queue:
      enabled: true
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

service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [loadbalancing]
    logs:
      receivers: [otlp]
      exporters: [loadbalancing]
