// From the build, since the TypeScript loader adds a cost to every closure.
import { resolveConfig } from '../../../dist/config/load.js'
import { createSetup } from '../../../dist/config/setup.js'
import { modelsSchema, openModels } from '../../../dist/models/index.js'
import { checkRun, mapRuns } from '../../../dist/offline/analyze/index.js'
import { gatherRuns } from '../../../dist/offline/analyze/runs.js'
import type { Setup } from '../../../src/config/setup.ts'
import type { Models } from '../../../src/models/types.ts'
import type { RunResult } from '../../../src/offline/analyze/index.ts'
import type { MappedRun } from '../../../src/offline/analyze/runs.ts'
import type { Batch } from '../../../src/otlp/types.ts'
import { silentLogger } from '../../../src/support/log.ts'

export { Engine } from '../../../dist/engine/engine.js'

export const models = openModels(modelsSchema.parse({}), { logger: console })
export const noModels = openModels(modelsSchema.parse({ enabled: false }), { logger: silentLogger })

export function setupWith(chosen: Models, only?: string[]): Setup {
  return createSetup(resolveConfig({ only }), chosen, { onDetectorError: console.error })
}

async function toArray<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = []
  for await (const item of items) all.push(item)
  return all
}

export function mapAll(batches: AsyncIterable<Batch> | Iterable<Batch>, setup: Setup): Promise<MappedRun[]> {
  return toArray(gatherRuns(batches, setup, Number.POSITIVE_INFINITY))
}

export function checkAll(runs: readonly MappedRun[], setup: Setup): Promise<RunResult[]> {
  return toArray(mapRuns(runs, (run) => checkRun(run, setup)))
}

/** As `analyze` does, it lets each run go once it is checked. It empties the list. */
export async function checkAndForget(runs: MappedRun[], setup: Setup): Promise<void> {
  function* taken(): Generator<MappedRun> {
    while (runs.length > 0) yield runs.pop()
  }
  for await (const _result of mapRuns(taken(), (run) => checkRun(run, setup)));
}
