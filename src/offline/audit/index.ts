import { doomLoop } from '../../detectors/doom-loop/index.ts'
import { cosineDistance, ROUNDING, toEuclidean } from '../../models/trajectory/distance.ts'
import { searchId } from '../../models/trajectory/search-id.ts'
import { type Models, ModelUnavailableError } from '../../models/types.ts'
import type { Store } from '../../store/index.ts'
import { type AuditFilter, type ClosePair, type RecordedSearch, SearchAudit } from '../../store/search-audit.ts'
import { excerpt } from '../../support/text.ts'

/** A step within ε of an earlier one, for which no match is on record. */
export interface Miss {
  readonly type: 'miss'
  readonly trace_id: string
  readonly span_id: string
  readonly step: number
  readonly text: string
  readonly earlier_step: number
  readonly earlier_text: string
  readonly distance: number
  readonly epsilon: number
}

/** Something that was not searched, or whose search cannot be confirmed. */
export interface Gap {
  readonly type: 'gap'
  readonly trace_id: string
  readonly span_id: string | null
  readonly reason: string
}

export interface AuditSummary {
  readonly type: 'summary'
  traces: number
  steps: number
  revisits: number
  misses: number
  gaps: number
}

/** How far ClickHouse's 32-bit distances may be from the search's own. */
const TOLERANCE = 1e-5

/** Gives each miss and gap, then the summary. The models are used only for trajectories that were compressed. */
export async function* audit(
  store: Store,
  models: Models,
  filter: AuditFilter = {},
): AsyncGenerator<Miss | Gap | AuditSummary> {
  const queries = new SearchAudit(store.database)
  const summary: AuditSummary = { type: 'summary', traces: 0, steps: 0, revisits: 0, misses: 0, gaps: 0 }
  for (const traceId of await queries.searchedTraces(filter)) {
    const searches = await queries.searchesOf(traceId)
    summary.traces++
    for (const { texts, revisits } of searches) {
      summary.steps += texts.length
      summary.revisits += revisits
    }
    const faults: (Miss | Gap)[] = gapsIn(traceId, searches, await queries.storedSteps(traceId))
    for (const chain of chainsOf(searches)) faults.push(...(await missesIn(chain, queries, models)))
    // A late span forks a trajectory, and both branches show what is wrong before the fork.
    for (const fault of new Map(faults.map((each) => [JSON.stringify(each), each])).values()) {
      summary[fault.type === 'miss' ? 'misses' : 'gaps']++
      yield fault
    }
  }
  for (const { traceId, reason } of await queries.unsearchedTraces(doomLoop.name, filter)) {
    summary.gaps++
    yield { type: 'gap', trace_id: traceId, span_id: null, reason: reason || 'The detector did not run.' }
  }
  yield summary
}

function gapAt({ traceId, spanId }: RecordedSearch, reason: string): Gap {
  return { type: 'gap', trace_id: traceId, span_id: spanId, reason }
}

function gapsIn(traceId: string, searches: readonly RecordedSearch[], storedSteps: Map<string, number>): Gap[] {
  const ids = new Set(searches.map(({ id }) => id))
  const gaps: Gap[] = []
  for (const search of searches) {
    if (searchId(search) !== search.id) gaps.push(gapAt(search, 'A search no longer matches the digest of its inputs.'))
    if (search.previous !== '' && !ids.has(search.previous))
      gaps.push(gapAt(search, 'The record of the steps before a search is missing.'))
    if (storedSteps.get(search.id) !== search.texts.length)
      gaps.push(gapAt(search, 'Some vectors of a search are missing.'))
  }
  if ([...storedSteps.keys()].some((id) => !ids.has(id)))
    gaps.push({ type: 'gap', trace_id: traceId, span_id: null, reason: 'Steps are stored with no record of a search.' })
  return gaps
}

/** Each whole trajectory, as its searches in order. */
function chainsOf(searches: readonly RecordedSearch[]): RecordedSearch[][] {
  const byId = new Map(searches.map((search) => [search.id, search]))
  const continued = new Set(searches.map(({ previous }) => previous))
  return searches
    .filter(({ id }) => !continued.has(id))
    .map((last) => {
      const chain = new Set([last])
      for (const { previous } of chain) chain.add(byId.get(previous) ?? last)
      return [...chain].reverse()
    })
}

async function missesIn(
  chain: readonly RecordedSearch[],
  queries: SearchAudit,
  models: Models,
): Promise<(Miss | Gap)[]> {
  const [first] = chain
  if (!first) return []
  const { traceId, epsilon, maxError, model } = first
  const steps = new Map(
    chain.flatMap(({ firstStep, texts, spanId }) => texts.map((text, index) => [firstStep + index, { text, spanId }])),
  )
  const textOf = (step: number): string => steps.get(step)?.text ?? ''
  // Either end of a pair may be off by the codec's bound.
  const radius = toEuclidean(epsilon) + 2 * maxError + ROUNDING
  const ids = chain.map(({ id }) => id)
  const pairs = await queries.unrecordedPairs(traceId, ids, radius)

  async function trueDistance({ step, earlier, distance }: ClosePair): Promise<number> {
    if (maxError === 0) return distance ** 2 / 2
    if (models.embeddingModel !== model)
      throw new ModelUnavailableError(`Set models.embedding_model to ${model}, with which they were made.`)
    const [a, b] = (await models.embed([textOf(step), textOf(earlier)])) as [Float32Array, Float32Array]
    return cosineDistance(a, b)
  }

  let distances: number[]
  try {
    distances = await Promise.all(pairs.map(trueDistance))
  } catch (error) {
    if (!(error instanceof ModelUnavailableError)) throw error
    return [gapAt(first, `Compressed vectors could not be rechecked. ${error.message}`)]
  }
  const misses = new Map<number, Miss>()
  for (const [index, { step, earlier }] of pairs.entries()) {
    const distance = distances[index] as number
    if (distance >= (misses.get(step)?.distance ?? epsilon - TOLERANCE)) continue
    misses.set(step, {
      type: 'miss',
      trace_id: traceId,
      span_id: steps.get(step)?.spanId ?? '',
      step,
      text: excerpt(textOf(step)),
      earlier_step: earlier,
      earlier_text: excerpt(textOf(earlier)),
      distance,
      epsilon,
    })
  }
  return [...misses.values()].sort((a, b) => a.step - b.step)
}
