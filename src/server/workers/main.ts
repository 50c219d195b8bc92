// A worker thread of `serve`: one engine, with its histories and their checks.
import { limitsOf } from '../../config/pipeline-settings.ts'
import { createGate, createSetup, type Setup } from '../../config/setup.ts'
import { joinHost } from '../../config/workers.ts'
import type { Operation } from '../../dialects/operation.ts'
import { Scheduler } from '../../engine/scheduler.ts'
import { answerWith, sharedModels } from '../../models/shared.ts'
import type { Models } from '../../models/types.ts'
import { Background } from '../../support/background.ts'
import { systemClock } from '../../support/clock.ts'
import type { LogFields, Logger } from '../../support/log.ts'
import { Faults } from '../faults.ts'
import { Histories } from '../histories.ts'
import { Intake } from '../intake.ts'
import { withSpill } from '../spill.ts'
import { StoredEmbeddings } from '../stored-embeddings.ts'
import { Custody } from './custody.ts'
import { decide } from './decide.ts'
import { InFlight } from './in-flight.ts'
import type { HostApi, WorkerApi, WorkerData, WorkerLoad } from './protocol.ts'
import { remoteStore } from './remote-store.ts'
import { Reporter } from './reporter.ts'
import { WorkMark } from './work-mark.ts'

const BEAT_INTERVAL_MS = 250
const UPKEEP_INTERVAL_MS = 1000

const { config, seat, data, channel: host, onDetectorError, ...shared } = await joinHost<HostApi, WorkerData>()
const mark = new WorkMark(data.mark)
const log = (level: keyof Logger) => (message: string, fields?: LogFields) => host.tell('log', level, message, fields)
const background = new Background({ info: log('info'), warn: log('warn'), error: log('error') })
const store = remoteStore((table, method, args) => host.call('useStore', table, method, args))
const faults = new Faults(store, background)

/** For a fault that belongs to no one run. The next worker is given all that this one had not finished. */
function die(error: unknown): void {
  queueMicrotask(() => {
    throw error
  })
}

const trajectories = { ...config.trajectories, memory_mb: config.trajectories.memory_mb / seat.count }
const models = withSpill(shared.models, store.trajectories, trajectories, background)
const embeddings: StoredEmbeddings = new StoredEmbeddings(store, models, (traceId) => histories.notesOn(traceId))

/** A check goes on when a model answers, and by then other traces have had their turn. */
function modelsFor(current: () => Operation): Models {
  if (!config.models.enabled) return models
  const storing = embeddings.modelsFor(current, setup.services.caches)
  const answer = answerWith(storing)
  const marking: typeof answer = (task, inputs) => answer(task, inputs).finally(() => mark.set(current().traceId))
  return { ...storing, ...sharedModels(marking, models.embeddingModel, true) }
}

const unmarked = createSetup(config, models, { modelsFor, onDetectorError, onWork: mark.set })
const setup: Setup = {
  ...unmarked,
  mapper(span, logs) {
    mark.set(span.traceId)
    return unmarked.mapper(span, logs)
  },
}

let othersBytes = 0
const { maxBytes, ...times } = limitsOf(config.pipeline)
const limits = {
  ...times,
  /** Runs differ too much in size for even shares, so a worker may use what the others do not. */
  get maxBytes() {
    return Math.max(maxBytes / seat.count, maxBytes - othersBytes)
  },
}

const custody: Custody = new Custody(host, seat, (traceId) => gate.admissions.take(traceId))
const histories = new Histories({ store, setup, settings: config.pipeline, limits, custody, background, faults })
const { engine, cache } = histories
const gate = createGate(engine, setup)
const isShared = config.clickhouse !== undefined
const reporter = new Reporter({ host, setup, histories, embeddings, isShared, loadNow })
const inFlight = new InFlight()
const scheduler: Scheduler = new Scheduler(
  systemClock,
  (report, run) => reporter.report(report, run),
  (error, run) => (run ? intake.giveUp(run, error) : die(error)),
  (run) => inFlight.holdsBack(run),
)
const intake: Intake = new Intake({
  host,
  store,
  custody,
  inFlight,
  histories,
  scheduler,
  reporter,
  faults,
  isShared,
  hasArrivals: data.hasArrivals,
  onError: die,
})

function loadNow(): WorkerLoad {
  const { modelBacklog, droppedWithModelWork } = scheduler
  const { isRetrying } = background
  return { modelBacklog, droppedWithModelWork, traces: cache.size, historyBytes: cache.bytes, isRetrying }
}

async function beat(): Promise<void> {
  othersBytes = await host.call('beat', loadNow())
}

const api: WorkerApi = {
  add(parcels) {
    for (const { traceId, admissions } of parcels) if (admissions) gate.admissions.restore(traceId, admissions)
    intake.add(parcels)
  },
  settle: (insert, isStored) => intake.settle(insert, isStored),
  release: (traceId) => intake.release(traceId),
  forgetErased: () => intake.forgetErased(),
  sort: () => intake.nextRound().then(() => true),
  async finishText() {
    await intake.idle()
    await scheduler.finishText()
  },
  finishAll: () => scheduler.finishAll(),
  decide: (inquiry) => decide(inquiry, { engine, gate, plan: setup.plan }),
}
host.serve(api, die)

background.every(BEAT_INTERVAL_MS, beat)
background.every(UPKEEP_INTERVAL_MS, () => intake.letIdleGo())
background.every(UPKEEP_INTERVAL_MS, () => histories.longBudgets.addUpGrown((ids) => host.tell('refresh', ids)))
if (isShared) background.every(UPKEEP_INTERVAL_MS, () => host.tell('refresh', histories.takeSecondLooks()))
await beat()
