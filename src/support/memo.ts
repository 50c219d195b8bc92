import { LRUCache } from 'lru-cache'

const ENTRY_OVERHEAD_BYTES = 128

/**
 * Remembers a pure function of a text, so that a text that is sent again, or a history that is checked again,
 * costs a look-up. `maxBytes` bounds the texts kept; a result is taken to be no larger than its text.
 */
export function memoizeByText<T extends NonNullable<unknown>>(
  compute: (text: string) => T,
  maxBytes = 16 * 1024 * 1024,
): (text: string) => T {
  const cache = new LRUCache<string, T>({
    maxSize: maxBytes,
    sizeCalculation: (_value, text) => 2 * text.length + ENTRY_OVERHEAD_BYTES,
  })
  return (text) => {
    let value = cache.get(text)
    if (value === undefined) {
      value = compute(text)
      cache.set(text, value)
    }
    return value
  }
}
