const NONE: ReadonlySet<never> = new Set()

/** A set of values for each key. */
export class MultiMap<Key, Value> {
  private readonly sets = new Map<Key, Set<Value>>()

  add(key: Key, value: Value): void {
    const set = this.sets.get(key)
    if (set) set.add(value)
    else this.sets.set(key, new Set([value]))
  }

  get(key: Key): ReadonlySet<Value> {
    return this.sets.get(key) ?? NONE
  }

  delete(key: Key, value: Value): void {
    const set = this.sets.get(key)
    set?.delete(value)
    if (set?.size === 0) this.sets.delete(key)
  }

  entries(): Iterable<[Key, ReadonlySet<Value>]> {
    return this.sets.entries()
  }
}
