import type { DetectorPlan } from '../detectors/plan.ts'
import { createMapper, type Mapper, spansFromLogs } from '../dialects/index.ts'
import type { EngineServices } from '../engine/check-runner.ts'
import type { Engine } from '../engine/engine.ts'
import { Gate } from '../engine/gate/gate.ts'
import { createCatalog } from '../models/catalog.ts'
import type { Models } from '../models/types.ts'
import { createRedactor } from '../otlp/redact/index.ts'
import type { Batch } from '../otlp/types.ts'
import { MEGABYTE } from '../support/bytes.ts'
import { Caches } from '../support/caches.ts'
import type { Config } from './load.ts'

/** The stages that every way of running the pipeline shares. */
export interface Setup {
  /** What happens to records as they come in, before they are stored or checked. */
  prepare(batch: Batch): Batch
  readonly mapper: Mapper
  readonly plan: DetectorPlan
  readonly services: EngineServices
}

export function createSetup(config: Config, models: Models, services: Partial<EngineServices> = {}): Setup {
  const caches = new Caches(config.pipeline.cache_mb * MEGABYTE)
  const redact = createRedactor(config.redact)
  return {
    prepare(batch) {
      const { spans, logs } = redact(batch)
      return { spans: logs.length > 0 ? spans.concat(spansFromLogs(logs)) : spans, logs }
    },
    mapper: createMapper(config.mapping, caches),
    plan: config.plan,
    services: {
      annotationSettings: config.annotations,
      caches,
      catalog: createCatalog(config.catalog, caches),
      modelsFor: () => models,
      areModelsOff: !config.models.enabled,
      ...services,
    },
  }
}

export function createGate(engine: Engine, { prepare, mapper, plan, services }: Setup): Gate {
  return new Gate(engine, plan, services, (span) => mapper(prepare({ spans: [span], logs: [] }).spans[0] ?? span, []))
}
