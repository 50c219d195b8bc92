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

  /** Each metric that has values, with its service. */
  series(): Promise<Pick<MetricValue, 'service' | 'metric'>[]> {
    return this.database.select(`SELECT DISTINCT service, metric FROM ${this.database.nameOf(metricValues)}`)
  }

  read(service: string, metric: string): Promise<MetricValue[]> {
    return this.database.select(
      `SELECT ${Object.keys(metricValues.columns).join(', ')} FROM ${this.database.nameOf(metricValues)} FINAL
       WHERE ${allOf(equals('service', service), equals('metric', metric))}`,
    )
  }
}
