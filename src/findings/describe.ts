import { formatUsd, plural } from '../support/text.ts'
import type { Finding } from './finding.ts'

/** "Wasted so far: 31,200 tokens, $0.19", or undefined where nothing is known to be. */
export function describeWaste({
  wasted_tokens: tokens,
  wasted_usd: usd,
  waste_estimated: isEstimated,
}: Pick<Finding, 'wasted_tokens' | 'wasted_usd' | 'waste_estimated'>): string | undefined {
  const amounts = [tokens ? plural(tokens, 'token') : '', usd ? formatUsd(usd) : ''].filter(Boolean)
  return amounts.length > 0 ? `Wasted so far: ${isEstimated ? 'about ' : ''}${amounts.join(', ')}` : undefined
}
