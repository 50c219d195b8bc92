# CLICKHOUSE_PASSWORD=... docker compose -f deploy/compose.yaml up
# Send OTLP to localhost:4317 or :4318. The page is on :4319, and Jaeger on :16686.
name: spanwatch

services:
  spanwatch:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      SPANWATCH_CLICKHOUSE: http://clickhouse:8123
      SPANWATCH_STORAGE_USER: spanwatch
      SPANWATCH_STORAGE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set CLICKHOUSE_PASSWORD to a password of your choice}
      # A container's host name changes when it is made again, and unfinished work is resumed by this name.
      SPANWATCH_PIPELINE_NODE: compose
      SPANWATCH_FORWARD: grpc://jaeger:14317
      SPANWATCH_PAGE_PUBLIC_URL: http://localhost:4319
      SPANWATCH_PAGE_JAEGER_URL: http://localhost:16686
      # Its ports are published on loopback only. Before you widen them, set bearer tokens in place of these.
      SPANWATCH_RECEIVER_ALLOW_ANONYMOUS: "true"
      SPANWATCH_PAGE_ALLOW_ANONYMOUS: "true"
    ports:
      - 127.0.0.1:4317:4317
      - 127.0.0.1:4318:4318
      - 127.0.0.1:4319:4319
    volumes:
      - models:/data
    depends_on:
      clickhouse:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: spanwatch
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set CLICKHOUSE_PASSWORD to a password of your choice}
    ports:
      - 127.0.0.1:8123:8123
    volumes:
      - clickhouse:/var/lib/clickhouse
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]
      interval: 3s
      retries: 40
    restart: unless-stopped

  jaeger:
    image: jaegertracing/jaeger:2.20.0
    command: [--config, /etc/jaeger.yaml]
    environment:
      JAEGER_GRPC: 0.0.0.0:14317
      JAEGER_QUERY: 0.0.0.0:16686
    ports:
      - 127.0.0.1:16686:16686
    volumes:
      - ./jaeger.yaml:/etc/jaeger.yaml:ro
    restart: unless-stopped

volumes:
  clickhouse:
  models:
