export class Counts<Key> extends Map<Key, number> {
  add(key: Key): void {
    this.set(key, this.of(key) + 1)
  }

  of(key: Key): number {
    return this.get(key) ?? 0
  }
}
