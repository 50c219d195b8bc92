import type { MetricValue } from '../engine/service/series.ts'
import type { Database } from './database.ts'
import { metricValues } from './schema/results.ts'
import { allOf, equals } from './sql.ts'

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
