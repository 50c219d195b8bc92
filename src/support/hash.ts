import { hash } from 'node:crypto'

/** V8 hashes a longer string by its length alone. */
const LONGEST_KEY = 16_383

/** A key for a text in a `Map` or a `Set`, never for storage: the text itself, where that is cheaper than its digest. */
export function fingerprint(text: string): string {
  return text.length <= LONGEST_KEY ? text : digest(text)
}

/** The first 128 bits of the content's SHA-256, in hex. Stored ids depend on it, so it never changes. */
export function digest(content: string | Uint8Array): string {
  const hex = hash('sha256', content, 'hex')
  // Joining makes a string of its own. A slice would keep the whole, in more than twice the memory.
  return [hex.slice(0, 16), hex.slice(16, 32)].join('')
}
