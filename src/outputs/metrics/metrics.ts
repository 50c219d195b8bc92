import type { Counter, ObservableGauge } from '@opentelemetry/api'
import { PrometheusSerializer } from '@opentelemetry/exporter-prometheus'
import { ProtobufMetricsSerializer } from '@opentelemetry/otlp-transformer'
import { resourceFromAttributes } from '@opentelemetry/resources'
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { COUNTERS, GAUGES } from '../../otlp/semconv.generated.ts'
import { VERSION } from '../../support/version.ts'

type Labels<Definition extends { labels: readonly string[] }> = Record<Definition['labels'][number], string>

class PullReader extends MetricReader {
  protected async onForceFlush(): Promise<void> {}
  protected async onShutdown(): Promise<void> {}
}

/** The metrics of `semconv/metrics.yaml`, for Prometheus and for OTLP. */
export class Metrics {
  private readonly reader = new PullReader()
  private readonly counters = new Map<string, Counter>()
  private readonly gauges = new Map<string, ObservableGauge>()

  constructor(instance: string) {
    const resource = resourceFromAttributes({
      'service.name': 'spanwatch',
      'service.version': VERSION,
      'service.instance.id': instance,
    })
    const meter = new MeterProvider({ resource, readers: [this.reader] }).getMeter('spanwatch', VERSION)
    for (const [key, { name, unit, description, labels }] of Object.entries(COUNTERS)) {
      const counter = meter.createCounter(name, { unit, description })
      this.counters.set(key, counter)
      // A rate needs a reading from before the first event.
      if (labels.length === 0) counter.add(0)
    }
    for (const [key, { name, unit, description }] of Object.entries(GAUGES))
      this.gauges.set(key, meter.createObservableGauge(name, { unit, description }))
  }

  add<Key extends keyof typeof COUNTERS>(key: Key, amount: number, labels: Labels<(typeof COUNTERS)[Key]>): void {
    if (amount > 0) this.counters.get(key)?.add(amount, labels)
  }

  observe<Key extends keyof typeof GAUGES>(key: Key, read: () => number, labels: Labels<(typeof GAUGES)[Key]>): void {
    this.gauges.get(key)?.addCallback((result) => result.observe(read(), labels))
  }

  async toPrometheus(): Promise<string> {
    const { resourceMetrics } = await this.reader.collect()
    const withoutScopeLabels = true
    return new PrometheusSerializer(undefined, false, undefined, false, withoutScopeLabels).serialize(resourceMetrics)
  }

  /** An ExportMetricsServiceRequest. */
  async toOtlp(): Promise<Uint8Array | undefined> {
    return ProtobufMetricsSerializer.serializeRequest((await this.reader.collect()).resourceMetrics)
  }
}
