import type { Database } from './database.ts'
import { metricValues } from './schema/results.ts'
import { allOf, equals } from './sql.ts'

/** A trace's last value of a metric that is followed from run to run. */
export interface MetricValue {
  readonly service: string
  readonly metric: string
  readonly trace_id: string
  readonly span_id: string
  readonly conversation_id: string | null
  readonly agent: string | null
  /** Of the span that gave it, in milliseconds since 1970. */
  readonly start_ms: number
  readonly end_ms: number
  readonly value: number
}

export class MetricValueStore {
  constructor(private readonly database: Database) {}

  /** For each trace, the value whose span ended last wins. */
  write(values: readonly MetricValue[]): Promise<void> {
    return this.database.write(metricValues, values)
  }

  read(service: string, metric: string): Promise<MetricValue[]> {
    return this.database.select(
      `SELECT ${Object.keys(metricValues.columns).join(', ')} FROM ${this.database.nameOf(metricValues)} FINAL
       WHERE ${allOf(equals('service', service), equals('metric', metric))}`,
    )
  }
}
