import type { Models } from '../types.ts'
import { blockOf, scan, vectorAt } from './blocks.ts'
import { cosineDistance, ROUNDING, toEuclidean } from './distance.ts'
import { searchId } from './search-id.ts'
import type { Block, Match, Spill } from './types.ts'

export interface SearchedStep {
  /** Its place in the trajectory, from 0. */
  readonly step: number
  readonly vector: Float32Array
  readonly match?: Match
}

/** Small enough that a block stays in the processor's cache while it is scanned. */
const STEPS_PER_SEARCH = 128

/**
 * The steps of one agent in one trace, as vectors. For each new step it finds the nearest of all earlier ones, if that
 * is within ε. The answer is that of brute force, whether the vectors are in memory, spilled or compressed.
 */
export class Trajectory {
  private readonly texts: string[] = []
  private readonly firstStepOf = new Map<string, number>()
  /** A search has no block of its own here when the spill holds it. */
  private readonly searches: { readonly id: string; readonly block?: Block }[] = []
  private readonly spill: Spill | undefined
  private archived: Set<string> | undefined

  /** `epsilon` is a cosine distance. */
  constructor(
    private readonly models: Models,
    private readonly traceId: string,
    private readonly epsilon: number,
  ) {
    this.spill = models.spill
  }

  /** Adds a span's steps. One call at a time. */
  async add(spanId: string, texts: readonly string[]): Promise<SearchedStep[]> {
    const wellFormed = texts.map((text) => text.toWellFormed())
    const vectors = await this.embed(wellFormed)
    const steps: SearchedStep[] = []
    for (let start = 0; start < texts.length; start += STEPS_PER_SEARCH) {
      const end = start + STEPS_PER_SEARCH
      steps.push(...(await this.search(spanId, wellFormed.slice(start, end), vectors.slice(start, end))))
    }
    return steps
  }

  textOf(step: number): string {
    return this.texts[step] ?? ''
  }

  async embed(texts: readonly string[]): Promise<Float32Array[]> {
    if (texts.length === 0) return []
    return this.spill?.embed?.(texts) ?? this.models.embed(texts)
  }

  private async search(spanId: string, texts: string[], vectors: Float32Array[]): Promise<SearchedStep[]> {
    const firstStep = this.texts.length
    const firstSteps = texts.map((text) => this.firstStepOf.get(text) ?? firstStep + texts.indexOf(text))
    // A text that came before is at distance 0 from itself, so it needs no search and no second row.
    const newSteps = firstSteps.filter((step, index) => step === firstStep + index)
    const newVectors = vectors.filter((_, index) => firstSteps[index] === firstStep + index)
    const block = blockOf(newVectors, newSteps)
    const nearest = newSteps.length > 0 ? await this.nearestTo(block, newVectors) : undefined
    const matches = firstSteps.map((step, index) =>
      step < firstStep + index ? { step, distance: 0 } : nearest?.get(step),
    )

    const { traceId, epsilon, spill } = this
    const previous = this.searches.at(-1)?.id ?? ''
    const [model, maxError] = [this.models.embeddingModel, spill?.maxError ?? 0]
    const inputs = { previous, traceId, spanId, model, epsilon, maxError, firstStep, texts }
    const id = searchId(inputs)
    if (spill) {
      this.archived ??= await spill.archive.searchIdsOf(traceId)
      if (!this.archived.has(id)) await spill.archive.write({ ...inputs, id, matches }, vectors)
      spill.blocks.set(id, block)
    }
    this.searches.push(spill ? { id } : { id, block })
    for (const text of texts) {
      if (!this.firstStepOf.has(text)) this.firstStepOf.set(text, this.texts.length)
      this.texts.push(text)
    }
    return vectors.map((vector, index) => ({ step: firstStep + index, vector, match: matches[index] }))
  }

  /** By step. The fast passes only propose: each candidate is measured again, on true vectors in double precision. */
  private async nearestTo(queries: Block, vectors: readonly Float32Array[]): Promise<Map<number, Match>> {
    const nearest = new Map<number, Match>()
    const measure = (query: number, step: number, vector: Float32Array): void => {
      const distance = cosineDistance(vectors[query] as Float32Array, vector)
      const own = queries.steps[query] as number
      const best = nearest.get(own) ?? { step: own, distance: this.epsilon }
      const isBetter = distance < best.distance || (distance === best.distance && step < best.step)
      if (isBetter) nearest.set(own, { step, distance })
    }

    const inMemory = [queries]
    const spilled: string[] = []
    for (const search of this.searches) {
      const block = search.block ?? this.spill?.blocks.peek(search.id)
      if (block) inMemory.push(block)
      else spilled.push(search.id)
    }

    const radius = toEuclidean(this.epsilon) + ROUNDING
    const reach = vectors.map(() => radius)
    scan(queries, inMemory, radius, (query, block, row, distance) => {
      const step = block.steps[row] as number
      if (step >= (queries.steps[query] as number) || distance > (reach[query] as number)) return
      reach[query] = Math.min(reach[query] as number, distance + ROUNDING)
      measure(query, step, vectorAt(block, row))
    })

    if (this.spill && spilled.length > 0) {
      // A stored vector is within `maxError` of the true one, so no true distance is off by more than that.
      const { archive, maxError } = this.spill
      const widened = { radius: radius + maxError, margin: 2 * maxError + ROUNDING }
      const candidates = await archive.candidates({ traceId: this.traceId, searchIds: spilled, vectors, ...widened })
      const trueVectors = await this.embed(candidates.map(({ step }) => this.textOf(step)))
      for (const [index, { query, step }] of candidates.entries())
        measure(query, step, trueVectors[index] as Float32Array)
    }
    return nearest
  }
}
