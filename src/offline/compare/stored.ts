import { dimensionNames } from '../../config/dimension-names.ts'
import type { Config } from '../../config/load.ts'
import type { Severity } from '../../detectors/incident.ts'
import { DIMENSION_ATTRIBUTES } from '../../dialects/dimensions.ts'
import { createMapper, type Mapper } from '../../dialects/index.ts'
import { createCatalog } from '../../models/catalog.ts'
import type { CallUse } from '../../store/calls.ts'
import type { Separator, Side, StoredSets } from '../../store/comparisons.ts'
import type { ListFilter } from '../../store/filters.ts'
import type { Store } from '../../store/index.ts'
import { readOperations } from '../../store/reading/operations.ts'
import { readStoredTrace } from '../../store/reading/trace.ts'
import { Caches } from '../../support/caches.ts'
import { UserError } from '../../support/errors.ts'
import { getOrCreate } from '../../support/maps.ts'
import { excerpt } from '../../support/text.ts'
import { BlindSpots } from '../blind-spots.ts'
import type { Comparison } from './comparison.ts'
import { EmptySetError, judge, type RunSet } from './judge.ts'
import { type Profile, Profiler, SAMPLED_TRACES, textsIn } from './profile.ts'

export interface StoredComparison extends Readonly<Record<Side, string>> {
  /** A dimension, `service`, `agent`, or any attribute of a span or a resource. `base` and `head` are two of its values. */
  readonly by: string
  /** Narrows both sets, by their traces. */
  readonly filter?: Omit<ListFilter, 'minSeverity' | 'limit'>
  /** Findings count from this severity on: `warning` unless given. */
  readonly severity?: Severity
}

type Settings = Pick<Config, 'mapping' | 'catalog'>

const COLUMNS = new Map<string, 'service' | 'agent'>([
  ['service', 'service'],
  ['service.name', 'service'],
  ['agent', 'agent'],
])
const WHOLE_TRACES_READ = 4

/**
 * Compares two sets of stored runs. Rates and means are of all the runs, and summed by ClickHouse. What differed comes
 * from a sample. Rejects with `UserError` where a set has no run.
 */
export async function compareStored(store: Store, settings: Settings, request: StoredComparison): Promise<Comparison> {
  const { by, base, head, filter = {}, severity = 'warning' } = request
  if (base === head) throw new UserError(`Give two different values of ${excerpt(by)}.`)
  const sets: StoredSets = { by: separatorNamed(by, settings), base, head, filter }
  const totals = await store.comparisons.totals(sets)
  const totalsOf = async (side: Side) =>
    totals.find((row) => row.side === side) ?? Promise.reject(await noSuchRuns(store, sets, by, side))
  const counted = { base: await totalsOf('base'), head: await totalsOf('head') }
  const hits = await store.comparisons.hits(sets, severity)
  const caches = new Caches()
  const reader = { store, settings, caches, mapper: createMapper(settings.mapping, caches) }

  async function setOf(side: Side): Promise<RunSet> {
    const sample = await store.comparisons.sample(sets, side, SAMPLED_TRACES)
    const blindSpots = new BlindSpots()
    for (const summary of await store.traces.get(sample)) blindSpots.add(summary)
    const groups = hits.filter((row) => row.side === side)
    return { name: sets[side], totals: counted[side], groups, blindSpots, profile: await profileOf(sample, reader) }
  }

  return judge(
    { base: await setOf('base'), head: await setOf('head') },
    severity,
    async (ids) => new Map((await store.findings.get(ids)).map(({ id, message }) => [id, message])),
  )
}

/** The attribute that a dimension is chiefly read from stands for it, since a column is far quicker than the spans. */
function separatorNamed(name: string, settings: Settings): Separator {
  const column = COLUMNS.get(name)
  if (column) return { column }
  const named = settings.mapping.dimensions
  const sourceOf = (dimension: string) => named[dimension] ?? DIMENSION_ATTRIBUTES[dimension]?.[0]
  const dimension = dimensionNames(settings).find((each) => each === name || sourceOf(each) === name)
  return dimension ? { dimension } : { attribute: name }
}

async function noSuchRuns(store: Store, sets: StoredSets, by: string, side: Side): Promise<EmptySetError> {
  const values = (await store.comparisons.values(sets)).map((value) => `"${excerpt(value)}"`)
  const hint = values.length > 0 ? ` Its commonest values are ${values.join(', ')}.` : ''
  return new EmptySetError(`No stored run has the ${excerpt(by)} "${excerpt(sets[side])}".${hint}`)
}

interface Reader {
  readonly store: Store
  readonly settings: Settings
  readonly mapper: Mapper
  readonly caches: Caches
}

async function profileOf(traceIds: readonly string[], { store, settings, mapper, caches }: Reader): Promise<Profile> {
  const byTrace = new Map<string, CallUse[]>()
  for (const use of await store.calls.distinct(traceIds)) getOrCreate(byTrace, use.trace_id, () => []).push(use)
  const profiler = new Profiler()
  for (const uses of byTrace.values()) profiler.addTrace(uses)
  const refs = [...new Set(profiler.wants.values())].map((use) => ({ traceId: use.trace_id, spanId: use.span_id }))
  const texts = textsIn(await readOperations(store, mapper, refs, () => true), caches)
  // Where two spans tell of one call, the text may be on the other.
  let read = 0
  for (const [key, { trace_id }] of profiler.wants) {
    if (texts.has(key) || read++ >= WHOLE_TRACES_READ) continue
    const trace = await readStoredTrace(store, trace_id, mapper, createCatalog(settings.catalog, caches))
    for (const entry of textsIn(trace?.operations ?? [], caches)) texts.set(...entry)
  }
  return profiler.finish(texts, caches)
}
