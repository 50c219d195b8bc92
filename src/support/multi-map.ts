const NONE: readonly never[] = []

/** A set of values for each key. */
export class MultiMap<Key, Value> {
  /** Most keys have one value, for which a `Set` would take four times the memory. */
  private readonly sets = new Map<Key, readonly [Value] | Set<Value>>()

  add(key: Key, value: Value): void {
    const known = this.sets.get(key)
    if (known instanceof Set) known.add(value)
    else if (!known) this.sets.set(key, [value])
    else if (known[0] !== value) this.sets.set(key, new Set([known[0], value]))
  }

  get(key: Key): Iterable<Value> {
    return this.sets.get(key) ?? NONE
  }

  has(key: Key, value: Value): boolean {
    const known = this.sets.get(key)
    return known instanceof Set ? known.has(value) : known?.[0] === value
  }

  count(key: Key): number {
    const known = this.sets.get(key) ?? NONE
    return known instanceof Set ? known.size : known.length
  }

  delete(key: Key, value: Value): void {
    const known = this.sets.get(key)
    if (known instanceof Set && known.size > 1) known.delete(value)
    else if (this.has(key, value)) this.sets.delete(key)
  }

  entries(): Iterable<[Key, Iterable<Value>]> {
    return this.sets.entries()
  }
}
