const ENTRY_OVERHEAD_BYTES = 128

/**
 * Remembers a pure function of a text, so that a text that is sent again, or a history that is checked again,
 * costs a look-up. `maxBytes` bounds the texts kept; a result is taken to be no larger than its text.
 *
 * It keeps two generations and drops the older when the newer is full. Unlike an LRU list, that costs a hit nothing.
 */
export function memoizeByText<T extends NonNullable<unknown>>(
  compute: (text: string) => T,
  maxBytes = 16 * 1024 * 1024,
): (text: string) => T {
  let newer = new Map<string, T>()
  let older = new Map<string, T>()
  let newerBytes = 0
  return (text) => {
    const known = newer.get(text)
    if (known !== undefined) return known
    const value = older.get(text) ?? compute(text)
    const bytes = 2 * text.length + ENTRY_OVERHEAD_BYTES
    if (bytes > maxBytes / 2) return value
    if (newerBytes + bytes > maxBytes / 2) {
      older = newer
      newer = new Map()
      newerBytes = 0
    }
    newer.set(text, value)
    newerBytes += bytes
    return value
  }
}
