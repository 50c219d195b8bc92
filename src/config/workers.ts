import { availableParallelism, totalmem } from 'node:os'
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import type { Finding } from '../findings/finding.ts'
import { type AskModels, answerWith, sharedModels } from '../models/shared.ts'
import type { Models } from '../models/types.ts'
import { MEGABYTE } from '../support/bytes.ts'
import { messageOf } from '../support/errors.ts'
import { countHeap } from '../support/heap.ts'
import { packagePath } from '../support/paths.ts'
import { Channel } from '../support/threads/channel.ts'
import { Thread } from '../support/threads/thread.ts'
import { createPlan } from './detector-settings.ts'
import type { Config } from './load.ts'
import { loadPlugins, withBuiltIn } from './plugins.ts'

const MAX_DEFAULT_WORKERS = 8
/** Far more than a worker needs, since storage and the models must fit beside them. */
const MEMORY_FOR_A_WORKER = 1024 * MEGABYTE

/** What the main thread gives to every worker that holds an engine. */
export interface WorkerHost {
  readonly config: Config
  readonly models: Models
  onDetectorError(detector: string, error: unknown): void
}

/** Which of how many workers one is. */
export interface Seat {
  readonly index: number
  readonly count: number
}

interface Briefing<Data> {
  readonly settings: Omit<Config, 'plan'>
  readonly embeddingModel: string
  readonly seat: Seat
  readonly data: Data
}

interface HostApi {
  readonly askModels: AskModels
  onDetectorError(detector: string, message: string): void
}

/** `pipeline.workers`, or else as many as the machine has room for beside `spareCores`. */
export function workersFor({ pipeline }: Config, spareCores = 0): number {
  const memory = Math.min(process.constrainedMemory() || Number.POSITIVE_INFINITY, totalmem())
  const room = Math.min(availableParallelism() - spareCores, Math.floor(memory / MEMORY_FOR_A_WORKER))
  return pipeline.workers ?? Math.max(1, Math.min(room, MAX_DEFAULT_WORKERS))
}

/** Starts a script of the package that calls `joinHost`. It may call `api`, and is given `data`. */
export function startWorker<Theirs>(
  script: string,
  { config, models, onDetectorError }: WorkerHost,
  { seat, api, data }: { readonly seat: Seat; readonly api?: object; readonly data?: unknown },
): Thread<Theirs> {
  const { plan: _plan, ...settings } = config
  const briefing: Briefing<unknown> = { settings, embeddingModel: models.embeddingModel, seat, data }
  const own: HostApi = { askModels: answerWith(models), onDetectorError }
  return new Thread(packagePath(script), briefing, { ...own, ...api })
}

/**
 * In a worker: the host's settings, plugins and models, with this worker's share of the caches. The config file is
 * not read again, since it may have changed. Nothing is heard from the host until `channel.serve` is called.
 */
export async function joinHost<Api, Data = undefined>(): Promise<
  WorkerHost & { readonly seat: Seat; readonly data: Data; readonly channel: Channel<Api> }
> {
  const { settings, embeddingModel, seat, data } = workerData as Briefing<Data>
  countHeap(seat.index + 1)
  const { pluginPaths, detectors: options, overrides, only, pipeline, models } = settings
  const plan = createPlan({ detectors: withBuiltIn(await loadPlugins(pluginPaths)), options, overrides, only })
  const channel = new Channel<HostApi>(parentPort as MessagePort)
  return {
    config: { ...settings, plan, pipeline: { ...pipeline, cache_mb: pipeline.cache_mb / seat.count } },
    models: sharedModels((task, inputs) => channel.call('askModels', task, inputs), embeddingModel, models.enabled),
    onDetectorError: (detector, error) => channel.tell('onDetectorError', detector, messageOf(error)),
    seat,
    data,
    channel: channel as Channel<unknown> as Channel<Api>,
  }
}

/** A plugin's evidence may hold what JSON can write but threads cannot pass, such as an object with `toJSON`. */
export function portable(finding: Finding): Finding {
  return { ...finding, evidence: JSON.parse(JSON.stringify(finding.evidence)) }
}
