import type { Models } from '../../../models/types.ts'
import { cosine } from '../../../models/vectors.ts'
import type { News } from './facts.ts'
import { centroidOf, kMeans } from './k-means.ts'

export interface Utterance<Item> {
  readonly item: Item
  /** What is embedded. */
  readonly text: string
  readonly news: News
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
/** Work through a list swaps words in text after text. Rewording one thing does so now and then. */
const MAX_SYNONYM_SHARE = 1 / 3
const MIN_FREE_REWORDINGS = 4

/** Which texts bring news. Such a one can open a state, but is no return to one. */
function newsIn(window: readonly Utterance<unknown>[], states: number): boolean[] {
  const swaps = window.filter(({ news }) => news === 'swap').length
  const areSynonyms =
    states === 1 && window.length - swaps >= MIN_FREE_REWORDINGS && swaps <= window.length * MAX_SYNONYM_SHARE
  return window.map(({ news }) => news === 'fact' || (news === 'swap' && !areSynonyms))
}

/** Each text's cosine with the rest of its state, if the states are visited in turn and no return brings news. */
function fitOf(hasNews: readonly boolean[], vectors: readonly Float32Array[], states: number): number[] | undefined {
  const labels = kMeans(vectors, states)
  const visits = labels.filter((label, index) => label !== labels[index - 1])
  const similarities: number[] = []
  for (const [index, vector] of vectors.entries()) {
    const label = labels[index] ?? 0
    const others = vectors.filter((_, other) => other !== index && labels[other] === label)
    const isRevisited = states === 1 || visits.indexOf(label) !== visits.lastIndexOf(label)
    const isReturn = labels.indexOf(label) < index
    if (others.length === 0 || !isRevisited || (isReturn && hasNews[index])) return undefined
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
      const hasNews = newsIn(window, states)
      if (window.length < size || hasNews.filter(Boolean).length > states || hasNews.at(-1)) continue
      const texts = window.map(({ text }) => text)
      // Whether the very same words are a loop is for the exact rules to say.
      if (new Set(texts).size <= states) continue
      const fit = fitOf(hasNews, await this.models.embed(texts), states)
      if (!fit || Math.min(...fit) < this.rules.similarity - OUTLIER_ALLOWANCE) continue
      const similarity = fit.reduce((sum, each) => sum + each) / fit.length
      if (similarity >= this.rules.similarity) return { window, states, similarity: Math.round(similarity * 100) / 100 }
    }
    return undefined
  }
}
