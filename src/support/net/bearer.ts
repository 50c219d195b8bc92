import { hash, timingSafeEqual } from 'node:crypto'
import { z } from 'zod'

export const bearerTokensSchema = z
  .array(z.string().regex(/^[!-~]+$/, 'a token is printable ASCII with no spaces'))
  .default([])

const BEARER = /^bearer +(\S+)$/i

// Digests have one length, so comparing them gives away neither a token's length nor a matching prefix.
const sha256Of = (token: string): Buffer => hash('sha256', token, 'buffer')

/** Tells whether a token is one of `tokens`, in constant time. */
function createTokenCheck(tokens: readonly string[]): (token: string) => boolean {
  const known = tokens.map(sha256Of)
  return (token) => {
    const given = sha256Of(token)
    return known.filter((candidate) => timingSafeEqual(candidate, given)).length > 0
  }
}

/** Tells whether an Authorization header carries one of `tokens`. With no tokens, every request passes. */
export function createBearerCheck(tokens: readonly string[]): (authorization: string | undefined) => boolean {
  if (tokens.length === 0) return () => true
  const isKnown = createTokenCheck(tokens)
  return (authorization) => {
    const token = BEARER.exec(authorization?.trim() ?? '')?.[1]
    return token !== undefined && isKnown(token)
  }
}
