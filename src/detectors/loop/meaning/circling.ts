import type { Models } from '../../../models/types.ts'
import { cosine } from '../../shared/vectors.ts'
import { centroidOf, kMeans } from './k-means.ts'

export interface Utterance<Item> {
  readonly item: Item
  /** What is embedded. */
  readonly text: string
  /** Such a one can open a state, but is no return to one. */
  readonly hasNews: boolean
}

export interface CirclingRules {
  /** The fewest texts that make a loop. */
  readonly least: number
  readonly maxStates: number
  readonly similarity: number
}

export interface Circle<Item> {
  /** The same list for as long as the circling goes on. */
  readonly items: readonly Item[]
  readonly states: number
  /** The mean cosine of a text with the rest of its state. */
  readonly similarity: number
  readonly texts: readonly string[]
}

/** One text may fall this far short of the threshold, which is for the mean. */
const OUTLIER_ALLOWANCE = 0.15

/** Each text's cosine with the rest of its state, if the states are visited in turn and no return brings news. */
function fitOf(
  window: readonly Utterance<unknown>[],
  vectors: readonly Float32Array[],
  states: number,
): number[] | undefined {
  const labels = kMeans(vectors, states)
  const visits = labels.filter((label, index) => label !== labels[index - 1])
  const similarities: number[] = []
  for (const [index, vector] of vectors.entries()) {
    const label = labels[index] ?? 0
    const others = vectors.filter((_, other) => other !== index && labels[other] === label)
    const isRevisited = states === 1 || visits.indexOf(label) !== visits.lastIndexOf(label)
    const isReturn = labels.indexOf(label) < index
    if (others.length === 0 || !isRevisited || (isReturn && window[index]?.hasNews)) return undefined
    similarities.push(cosine(vector, centroidOf(others)))
  }
  return new Set(labels).size === states ? similarities : undefined
}

/** Finds, among the latest texts, one state or a few that the run keeps returning to. */
export class Circling<Item> {
  private recent: Utterance<Item>[] = []
  private items: Item[] | undefined

  constructor(
    private readonly models: Models,
    private readonly rules: CirclingRules,
  ) {}

  reset(): void {
    this.recent = []
    this.items = undefined
  }

  async add(utterance: Utterance<Item>): Promise<Circle<Item> | undefined> {
    this.recent = [...this.recent, utterance].slice(-Math.max(this.rules.least, 2 * this.rules.maxStates))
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
    for (let states = 1; states <= this.rules.maxStates; states++) {
      const size = Math.max(this.rules.least, 2 * states)
      const window = this.recent.slice(-size)
      const news = window.filter(({ hasNews }) => hasNews).length
      if (window.length < size || news > states || window.at(-1)?.hasNews) continue
      const texts = window.map(({ text }) => text)
      // Whether the very same words are a loop is for the exact rules to say.
      if (new Set(texts).size <= states) continue
      const fit = fitOf(window, await this.models.embed(texts), states)
      if (!fit || Math.min(...fit) < this.rules.similarity - OUTLIER_ALLOWANCE) continue
      const similarity = fit.reduce((sum, each) => sum + each) / fit.length
      if (similarity >= this.rules.similarity) return { window, states, similarity: Math.round(similarity * 100) / 100 }
    }
    return undefined
  }
}
