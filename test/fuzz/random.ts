/** A small seeded generator (xorshift32), so that any input can be made again from its number. */
export class Random {
  private state: number

  constructor(seed: number) {
    // Spreads neighbouring seeds apart, and never gives the state 0, which would stay 0.
    this.state = Math.imul(seed + 1, 0x9e3779b1) || 1
    this.below(1)
  }

  below(limit: number): number {
    this.state ^= this.state << 13
    this.state ^= this.state >>> 17
    this.state ^= this.state << 5
    return Math.floor(((this.state >>> 0) / 2 ** 32) * limit)
  }

  oneIn(chances: number): boolean {
    return this.below(chances) === 0
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item
  }
}
