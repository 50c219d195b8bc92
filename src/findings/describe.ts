import type { Count } from '../support/statistics.ts'
import { formatCount, formatShare, formatUsd, plural } from '../support/text.ts'
import type { Finding } from './finding.ts'
import type { Trend } from './trends.ts'

/** "Wasted so far: 31,200 tokens, $0.19", or undefined where nothing is known to be. */
export function describeWaste({
  wasted_tokens: tokens,
  wasted_usd: usd,
  waste_estimated: isEstimated,
}: Pick<Finding, 'wasted_tokens' | 'wasted_usd' | 'waste_estimated'>): string | undefined {
  const amounts = [tokens ? plural(tokens, 'token') : '', usd ? formatUsd(usd) : ''].filter(Boolean)
  return amounts.length > 0 ? `Wasted so far: ${isEstimated ? 'about ' : ''}${amounts.join(', ')}` : undefined
}

export function describeRate({ hits, runs }: Count): string {
  return `${formatCount(hits)} of ${plural(runs, 'run')} (${formatShare(hits / runs)}%)`
}

export function describeTrend({ period, recent, before }: Trend): string {
  return `In ${describeRate(recent)} in the last ${period}, and ${describeRate(before)} in the week before.`
}
