import type { VNode } from 'preact'
import type { Address } from '../../../support/net/address.ts'
import type { About } from '../../api/about.ts'

/** A receiver on every interface is reached by the name that this page was. */
function endpoint({ host, port }: Address, tls: boolean): string {
  const bound = host.includes(':') ? `[${host}]` : host
  return `${tls ? 'https' : 'http'}://${bound === '0.0.0.0' || bound === '[::]' ? location.hostname : bound}:${port}`
}

/** What is shown until the first span arrives. */
export function Connect({ about: { receiver } }: { about: About }): VNode {
  const settings = [
    `export OTEL_EXPORTER_OTLP_ENDPOINT=${endpoint(receiver.http, receiver.tls)}`,
    'export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf',
    ...(receiver.needs_token ? ['export OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer%20TOKEN"'] : []),
  ]
  return (
    <section class="panel intro">
      <h1>Waiting for the first span</h1>
      <p class="dim">This page fills in by itself when one arrives.</p>
      <h2>1. Point your agent's OpenTelemetry exporter here</h2>
      <pre>{settings.join('\n')}</pre>
      <p>
        For gRPC, the endpoint is <code>{endpoint(receiver.grpc, receiver.tls)}</code>.
      </p>
      <h2>2. Turn on content capture</h2>
      <p>
        Most checks need prompts, tool arguments and results, which many instrumentations leave out by default. Once
        spans have arrived, <code>spanwatch doctor</code> says what they lack, and the setting that adds it.
      </p>
      <h2>No agent at hand?</h2>
      <p>
        <code>spanwatch demo</code> plays scripted agents, failing and healthy, and opens a page of its own.
      </p>
    </section>
  )
}
