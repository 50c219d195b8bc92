import { z } from 'zod'
import { UserError } from '../errors.ts'
import type { Logger } from '../log.ts'
import { type Address, formatAddress, isLoopback } from './address.ts'

export const allowAnonymousSchema = z
  .boolean()
  .default(false)
  .describe('Lets it listen beyond loopback with no token and no client certificate.')

interface Protection {
  readonly bearer_tokens: readonly string[]
  readonly allow_anonymous: boolean
  readonly tls: { readonly cert?: string; readonly client_ca?: string }
}

const RISKS = { receiver: 'send spans', page: 'read every stored prompt and result' }

/** Throws `UserError` for an address beyond loopback that anyone could use, unless the user has said that they may. */
export function checkExposure(
  section: keyof typeof RISKS,
  addresses: readonly Address[],
  { bearer_tokens, allow_anonymous, tls }: Protection,
  logger: Logger,
): void {
  const exposed = addresses
    .filter(({ host }) => !isLoopback(host))
    .map(formatAddress)
    .join(' and ')
  if (exposed === '') return
  if (bearer_tokens.length === 0 && tls.client_ca === undefined) {
    const risk = `Anyone who can reach ${exposed} can ${RISKS[section]}.`
    if (!allow_anonymous)
      throw new UserError(
        `${risk} Set ${section}.bearer_tokens (SPANWATCH_${section.toUpperCase()}_BEARER_TOKENS) or ${section}.tls.client_ca, ` +
          `or set ${section}.allow_anonymous if it is to be open.`,
      )
    logger.warn(risk)
  }
  if (tls.cert === undefined)
    logger.warn(`Traffic to ${exposed} is not encrypted. For TLS, set ${section}.tls.cert and ${section}.tls.key.`)
}
