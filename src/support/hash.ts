import { hash } from 'node:crypto'

/** The first 128 bits of the text's SHA-256, in hex. Stored ids depend on it, so it never changes. */
export function digest(text: string): string {
  return hash('sha256', text, 'hex').slice(0, 32)
}
