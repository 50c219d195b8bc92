/** The latest texts, up to a total length, so that searching them costs the same however long the run is. */
export class RecentTexts {
  readonly #texts: string[] = []
  readonly #maxLength: number
  #length = 0

  constructor(maxLength: number) {
    this.#maxLength = maxLength
  }

  add(text: string): void {
    if (text === '') return
    const kept = text.slice(0, this.#maxLength)
    this.#texts.push(kept)
    this.#length += kept.length
    while (this.#length > this.#maxLength) this.#length -= this.#texts.shift()?.length ?? 0
  }

  toString(): string {
    return this.#texts.join('\n')
  }
}
