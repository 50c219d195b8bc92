import { createHash } from 'node:crypto'

/** A number from 0 to 1 that depends on the text alone. */
export function chanceOf(text: string): number {
  return createHash('sha1').update(text).digest().readUInt32BE() / 2 ** 32
}

/** Numbers from 0 to 1, the same for the same seed. */
export function randomNumbers(seed: number): () => number {
  let state = seed
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return state / 2 ** 32
  }
}

export function shuffled<Item>(items: readonly Item[], random: () => number): Item[] {
  const result = [...items]
  for (let index = result.length - 1; index > 0; index--) {
    const other = Math.floor(random() * (index + 1))
    ;[result[index], result[other]] = [result[other] as Item, result[index] as Item]
  }
  return result
}

/** At most `most` of the items, chosen by their texts, so that adding others changes the choice little. */
export function sampled<Item>(items: readonly Item[], most: number, textOf: (item: Item) => string): Item[] {
  if (items.length <= most) return [...items]
  const ranked = items.map((item) => ({ item, chance: chanceOf(textOf(item)) })).sort((a, b) => a.chance - b.chance)
  return ranked.slice(0, most).map(({ item }) => item)
}
