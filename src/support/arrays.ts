// Node 20's own `flatMap` takes ten times as long as a loop. The first two are for the code that runs at every span.

export function flatMap<Item, Result>(items: Iterable<Item>, expand: (item: Item) => readonly Result[]): Result[] {
  const results: Result[] = []
  for (const item of items) for (const result of expand(item)) results.push(result)
  return results
}

/** Leaves out the results that are undefined. */
export function mapDefined<Item, Result>(items: Iterable<Item>, convert: (item: Item) => Result | undefined): Result[] {
  const results: Result[] = []
  for (const item of items) {
    const result = convert(item)
    if (result !== undefined) results.push(result)
  }
  return results
}

/** A copy with no room to grow, for a list that is kept: V8 gives one that `push` or `filter` made room for 17 items. */
export function fitted<Item>(items: readonly Item[]): Item[] {
  return items.slice()
}

export function* inChunks<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let chunk: Item[] = []
  for (const item of items) {
    if (chunk.push(item) < size) continue
    yield chunk
    chunk = []
  }
  if (chunk.length > 0) yield chunk
}
