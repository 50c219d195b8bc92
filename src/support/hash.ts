import { hash } from 'node:crypto'

/** The first 128 bits of the content's SHA-256, in hex. Stored ids depend on it, so it never changes. */
export function digest(content: string | Uint8Array): string {
  return hash('sha256', content, 'hex').slice(0, 32)
}
