import { MEGABYTE } from './bytes.ts'
import { getOrCreate } from './maps.ts'

export const DEFAULT_CACHE_MB = 96
const ENTRY_OVERHEAD_BYTES = 128
const BYTES_PER_CHARACTER = 2

type Tables = Map<object, Map<string, unknown>>

/**
 * All that one engine remembers to save work, under one budget. It keeps two generations, and drops the older when
 * the newer is full. Unlike an LRU list, that costs a hit nothing.
 */
export class Caches {
  private newer: Tables = new Map()
  private older: Tables = new Map()
  private newerBytes = 0
  private readonly companions = new Map<object, WeakMap<object, unknown>>()

  constructor(private maxBytes = DEFAULT_CACHE_MB * MEGABYTE) {}

  /** Hands a share of the budget to a cache that must manage its own entries. Returns it in bytes. */
  reserve(share: number): number {
    const bytes = Math.ceil(share * this.maxBytes)
    this.maxBytes -= bytes
    return bytes
  }

  /** `table` stands for what is kept: usually the function that computes it. */
  get<T>(table: object, key: string): T | undefined {
    return this.newer.get(table)?.get(key) as T | undefined
  }

  /** Looks in both generations, and computes what is in neither. `bytes` is the size of key and value together. */
  renew<T>(table: object, key: string, bytes: number, compute: () => T): T {
    const value = (this.older.get(table)?.get(key) as T | undefined) ?? compute()
    const size = bytes + ENTRY_OVERHEAD_BYTES
    if (size > this.maxBytes / 2) return value
    if (this.newerBytes + size > this.maxBytes / 2) {
      this.older = this.newer
      this.newer = new Map()
      this.newerBytes = 0
    }
    getOrCreate(this.newer, table, () => new Map()).set(key, value)
    this.newerBytes += size
    return value
  }

  /** What is kept for as long as `owner` lives. A history's objects count against the memory for histories. */
  beside<T>(table: object, owner: object, compute: () => T): T {
    const values = getOrCreate(this.companions, table, () => new WeakMap())
    return getOrCreate(values as WeakMap<object, T>, owner, compute)
  }

  besideIfAny<T>(table: object, owner: object): T | undefined {
    return this.companions.get(table)?.get(owner) as T | undefined
  }
}

/**
 * A pure function of a text, computed once for each distinct text while the budget allows. `growth` is about how many
 * times the size of its text the result is.
 */
export function perText<T extends NonNullable<unknown>>(
  compute: (text: string, caches: Caches) => T,
  growth = 1,
): (text: string, caches: Caches) => T {
  return (text, caches) =>
    caches.get<T>(compute, text) ??
    caches.renew(compute, text, BYTES_PER_CHARACTER * text.length * (1 + growth), () => compute(text, caches))
}

/** A function of an object, computed once and kept for as long as the object is. */
export function perObject<Owner extends object, T extends NonNullable<unknown>>(
  compute: (owner: Owner, caches: Caches) => T,
): (owner: Owner, caches: Caches) => T {
  return (owner, caches) => caches.beside(compute, owner, () => compute(owner, caches))
}
