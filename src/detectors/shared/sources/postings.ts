/** For each term, the numbers of the passages that hold it. They are chained in one array, since most terms are rare. */
export class Postings {
  readonly #latest = new Map<string, number>()
  /** For each posting: its passage, how many its term has had, and where the one before stands. */
  readonly #chain: number[] = []

  /** Passages must come in order. */
  add(term: string, passage: number): void {
    const chain = this.#chain
    const before = this.#latest.get(term)
    if (before !== undefined && chain[before] === passage) return
    this.#latest.set(term, chain.length)
    chain.push(passage, before === undefined ? 1 : (chain[before + 1] as number) + 1, before ?? -1)
  }

  countOf(term: string): number {
    const latest = this.#latest.get(term)
    return latest === undefined ? 0 : (this.#chain[latest + 1] as number)
  }

  /** Visits a term's latest passages. */
  forLatest(term: string, limit: number, visit: (passage: number) => void): void {
    const chain = this.#chain
    let at = this.#latest.get(term) ?? -1
    for (let left = limit; at >= 0 && left > 0; left--) {
      visit(chain[at] as number)
      at = chain[at + 2] as number
    }
  }
}
