import type { Models } from '../../../models/types.ts'
import { cosine } from '../../shared/vectors.ts'
import type { LoopOptions } from '../options.ts'
import { centroidOf, kMeans } from './k-means.ts'

export interface Utterance<Item> {
  readonly item: Item
  /** What is embedded. */
  readonly text: string
  /** Such a one can open a state, but is no return to one. */
  readonly hasNews: boolean
}

export interface Circle<Item> {
  /** The same list for as long as the circling goes on. */
  readonly items: readonly Item[]
  readonly states: number
  /** The lowest cosine of a text with the rest of its state. */
  readonly similarity: number
  readonly texts: readonly string[]
}

/** The lowest similarity, if each text without news returns to a state and the states are visited in turn. */
function fitOf(window: readonly Utterance<unknown>[], vectors: readonly Float32Array[], states: number): number {
  const labels = kMeans(vectors, states)
  const visits = labels.filter((label, index) => label !== labels[index - 1])
  let lowest = 1
  for (const [index, vector] of vectors.entries()) {
    const label = labels[index] ?? 0
    const others = vectors.filter((_, other) => other !== index && labels[other] === label)
    const isRevisited = states === 1 || visits.indexOf(label) !== visits.lastIndexOf(label)
    const isReturn = labels.indexOf(label) < index
    if (others.length === 0 || !isRevisited || (isReturn && window[index]?.hasNews)) return -1
    lowest = Math.min(lowest, cosine(vector, centroidOf(others)))
  }
  return new Set(labels).size === states ? lowest : -1
}

/** Finds, among the latest texts, one state or a few that the run keeps returning to. */
export class Circling<Item> {
  private recent: Utterance<Item>[] = []
  private items: Item[] | undefined

  constructor(
    private readonly models: Models,
    private readonly options: LoopOptions,
    private readonly least: number,
    private readonly maxStates: number,
  ) {}

  reset(): void {
    this.recent = []
    this.items = undefined
  }

  async add(utterance: Utterance<Item>): Promise<Circle<Item> | undefined> {
    this.recent = [...this.recent, utterance].slice(-Math.max(this.least, 2 * this.maxStates))
    const found = await this.search()
    if (!found) {
      this.items = undefined
      return undefined
    }
    this.items?.push(utterance.item)
    this.items ??= found.window.map(({ item }) => item)
    return {
      items: this.items,
      states: found.states,
      similarity: found.similarity,
      texts: found.window.map(({ text }) => text),
    }
  }

  private async search(): Promise<{ window: Utterance<Item>[]; states: number; similarity: number } | undefined> {
    for (let states = 1; states <= this.maxStates; states++) {
      const size = Math.max(this.least, 2 * states)
      const window = this.recent.slice(-size)
      const news = window.filter(({ hasNews }) => hasNews).length
      if (window.length < size || news > states || window.at(-1)?.hasNews) continue
      const similarity = fitOf(window, await this.models.embed(window.map(({ text }) => text)), states)
      if (similarity >= this.options.similarity)
        return { window, states, similarity: Math.round(similarity * 100) / 100 }
    }
    return undefined
  }
}
