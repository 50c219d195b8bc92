// JSON's punctuation as bytes, for looking at a document's shape without parsing it.
export const QUOTE = 0x22
export const COMMA = 0x2c
export const COLON = 0x3a
export const OPEN_ARRAY = 0x5b
export const CLOSE_ARRAY = 0x5d
export const OPEN_OBJECT = 0x7b
export const CLOSE_OBJECT = 0x7d
export const NEWLINE = 0x0a
export const BACKSLASH = 0x5c

export const isSpace = (byte: number | undefined): boolean =>
  byte === 0x20 || byte === NEWLINE || byte === 0x0d || byte === 0x09

/** The index of the quote that closes the string that opens at `start`, or -1. */
export function closingQuote(bytes: Buffer, start: number): number {
  for (let index = start + 1; index < bytes.length; index++) {
    const byte = bytes[index]
    if (byte === QUOTE) return index
    if (byte === BACKSLASH) index++
  }
  return -1
}

/** Brackets and commas outside strings: an upper bound on what parsing would allocate. */
export function countPunctuation(bytes: Buffer): number {
  let count = 0
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index]
    if (byte === QUOTE) index = closingQuote(bytes, index)
    else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) count++
    if (index < 0) break
  }
  return count
}
