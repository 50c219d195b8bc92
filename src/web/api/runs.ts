import type { Detector } from '../../detectors/detector.ts'
import type { Mapper } from '../../dialects/index.ts'
import { servicesOf } from '../../engine/conversations.ts'
import type { Finding } from '../../findings/finding.ts'
import { type Story, storiesOf, withIdsOnly } from '../../findings/stories.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { spansOf } from '../../history/step.ts'
import { STATIC_MODEL } from '../../models/static/embed.ts'
import type { Catalog } from '../../models/types.ts'
import type { Store } from '../../store/index.ts'
import type { FindingTotals } from '../../store/overviews.ts'
import { StoredSteps } from '../../store/reading/steps.ts'
import type { Caches } from '../../support/caches.ts'
import { HttpError } from '../http.ts'
import type { MarkedFinding, Marks } from './marks.ts'
import type { VectorSource } from './similarity.ts'
import { type Similarity, similarityOf } from './similarity.ts'
import { rowOf, rowOfNode, type StepRow, type StepText, textsOf, textsOfNode } from './steps.ts'

export interface Run {
  /** Oldest first. */
  readonly traces: readonly TraceSummary[]
  /** How many traces of a very long conversation are left out. */
  readonly omitted_traces: number
  /** The active ones, oldest first. */
  readonly findings: readonly MarkedFinding[]
  /** The ids of `findings`, each under its earliest cause. The worst story is first, and those marked wrong last. */
  readonly stories: readonly Story<string>[]
  /** Those that were retracted or superseded, which a link may still name. */
  readonly withdrawn: readonly Pick<Finding, 'id' | 'status' | 'superseded_by' | 'detector' | 'kind' | 'message'>[]
  /** Without the findings that were marked wrong or muted. */
  readonly totals: FindingTotals
}

export interface Steps {
  readonly steps: readonly StepRow[]
  /** The spans that left a state and are part of no step. */
  readonly nodes: readonly StepRow[]
}

/** What it takes to read stored spans as the checks did. */
interface Reading {
  readonly mapper: Mapper
  readonly catalog: Catalog
  readonly detectors: readonly Detector[]
}

interface Members {
  readonly conversationId: string | undefined
  /** Only where other services use the same id for conversations of their own. */
  readonly services?: readonly string[]
  readonly traceIds: string[]
  readonly omitted: number
}

const MAX_TRACES = 200

/** A run is a conversation, or a trace that is in none. It is named by the id of any of its traces. */
export class Runs {
  private readonly storedSteps: StoredSteps

  constructor(
    private readonly store: Store,
    private readonly reading: Reading,
    private readonly marks: Marks,
  ) {
    this.storedSteps = new StoredSteps(store, reading.mapper, reading.catalog)
  }

  async summary(traceId: string): Promise<Run> {
    const { store } = this
    const { conversationId, services, traceIds, omitted } = await this.membersOf(traceId)
    const traces = await store.traces.get(traceIds)
    const stored = await store.findings.ofTraces(traceIds)
    const findings = await this.marks.attach(stored.filter(({ status }) => status === 'active'))
    const standing = findings.filter(({ mark }) => mark !== 'wrong')
    const wrong = findings.filter(({ mark }) => mark === 'wrong').map((cause) => ({ cause, consequences: [] }))
    const scope = conversationId === undefined ? { traceIdPrefix: traceId } : { conversationId, services }
    return {
      traces: traces.sort((a, b) => a.start_time.localeCompare(b.start_time)),
      omitted_traces: omitted,
      findings,
      stories: [...(await this.stories(standing, traceIds)), ...wrong].map(withIdsOnly),
      withdrawn: stored
        .filter(({ status }) => status !== 'active')
        .map(({ id, status, superseded_by, detector, kind, message }) => ({
          id,
          status,
          superseded_by,
          detector,
          kind,
          message,
        })),
      totals: await store.overviews.totals({ ...scope, withoutDismissed: true }),
    }
  }

  stories(findings: readonly Finding[], traceIds: readonly string[]): Promise<Story[]> {
    const latest = traceIds.slice(-MAX_TRACES)
    const { detectors } = this.reading
    return storiesOf(findings, detectors, () => this.storedSteps.read(latest[0] ?? '', latest))
  }

  async steps(traceId: string): Promise<Steps> {
    const { steps, nodes } = await this.read(traceId)
    return { steps: steps.map((step) => rowOf(step, this.reading.catalog)), nodes: nodes.map(rowOfNode) }
  }

  async texts(traceId: string, spanId: string): Promise<StepText[]> {
    const { steps, nodes } = await this.read(traceId)
    const found = steps.find(
      ({ step }) => step.first.traceId === traceId && spansOf(step).some((span) => span.spanId === spanId),
    )
    if (found) return textsOf(found.step)
    const node = nodes.find((each) => each.traceId === traceId && each.spanId === spanId)
    if (!node) throw new HttpError(404, 'No step of this trace has that span.')
    return textsOfNode(node)
  }

  /** `model` is the name under which version 1 stored the steps' embeddings. */
  async similarity(
    traceId: string,
    range: { from?: number; to?: number },
    model: string,
    caches: Caches,
  ): Promise<Similarity> {
    const steps = (await this.read(traceId)).steps.map(({ step }) => step)
    const { embeddings } = this.store
    const vectorsOf: VectorSource = async (digests) => {
      const vectors = await embeddings.vectors(STATIC_MODEL, digests)
      return vectors.size > 0 ? vectors : embeddings.vectors(model, digests)
    }
    return similarityOf(steps, range, vectorsOf, caches)
  }

  private async read(traceId: string): ReturnType<StoredSteps['readWithNodes']> {
    const { traceIds } = await this.membersOf(traceId)
    return this.storedSteps.readWithNodes(traceIds[0] ?? traceId, traceIds)
  }

  private async membersOf(traceId: string): Promise<Members> {
    const { traces, conversations } = this.store
    const [summary] = await traces.get([traceId])
    if (!summary)
      throw new HttpError(404, 'No trace with this id is stored. It may not have arrived yet, or was erased.')
    const conversationId = summary.conversation_id ?? undefined
    if (conversationId === undefined) return { conversationId, traceIds: [traceId], omitted: 0 }
    const named = await conversations.named([conversationId])
    const members = named.find((each) => each.some((member) => member.traceId === traceId)) ?? []
    const all = members.map((member) => member.traceId)
    const from = Math.max(0, Math.min(all.indexOf(traceId) - MAX_TRACES / 2, all.length - MAX_TRACES))
    const traceIds = all.slice(from, from + MAX_TRACES)
    const services = named.length > 1 ? servicesOf(members) : undefined
    return { conversationId, services, traceIds, omitted: all.length - traceIds.length }
  }
}
