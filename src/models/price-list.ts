import type * as GenaiPrices from '@pydantic/genai-prices'
import { LRUCache } from 'lru-cache'
import { lazyPackage } from '../support/lazy-package.ts'
import { isSelfHosted, providerIdOf, routeOf, spellingsOf, windowInName } from './model-names.ts'
import type { ModelRef } from './types.ts'

/** Dollars for a million tokens, under the price list's keys. */
export type Prices = GenaiPrices.ModelPrice

export interface ListedModel {
  readonly contextWindow?: number
  readonly inputLimit?: number
  pricesAt(timeNs: bigint): Prices | undefined
}

/** Windows that the price list lacks or has wrong. The first match counts. */
const WINDOWS: readonly (readonly [RegExp, number])[] = [
  [/^gpt-3\.5-turbo-(?:instruct|0301|0613)/, 4_096],
  [/^gpt-4-32k/, 32_768],
  [/^gpt-4\.1/, 1_047_576],
  [/^(?:gpt-4\.5|ft:gpt-4o)/, 128_000],
  [/^gemini-(?:2\.5-pro|3-pro|3\.1-pro)(?!.*(?:tts|image))/, 1_048_576],
  [/^gemini-1\.5-pro/, 2_097_152],
  [/^mistral-large-(?:2407|2411)/, 131_072],
  [/^mixtral-8x7b/, 32_768],
  [/^command-r/, 128_000],
  [/^command-a(?:-03-2025)?$/, 256_000],
  [/^llama-3\.[13]-\d+b-(?:instant|versatile)/, 131_072],
  [/^llama3-\d+b-8192/, 8_192],
]
/** These keep 128,000 tokens of the window for output, and refuse more input than the rest. */
const SPLIT_WINDOW = { models: /^gpt-5/, window: 400_000, input: 272_000 }
const NS_PER_MINUTE = 60_000_000_000n
const MS_PER_MINUTE = 60_000
const MINUTES_REMEMBERED = 128

const library = lazyPackage<typeof GenaiPrices>('@pydantic/genai-prices')

function lookUp(
  name: string,
  providerId?: string,
  timestamp = new Date(0),
  tier?: string,
): GenaiPrices.PriceCalculationResult {
  const priceContext = tier ? { [tier === 'batch' ? 'processing' : 'service_tier']: tier } : undefined
  return library().calcPrice({}, name, { providerId, timestamp, priceContext })
}

/** Slow: it walks the whole list. */
export function findListedModel({ provider, model, serviceTier }: ModelRef): ListedModel | undefined {
  if (model === undefined || isSelfHosted({ provider, model })) return undefined
  const names = spellingsOf(model)
  // An OpenAI client often talks to another vendor, so the name alone is tried after the provider.
  const providers = new Set([provider && providerIdOf(provider), routeOf(model)].filter(Boolean)).add(undefined)
  // The list cannot tell the vendor of OpenAI's embedding models from their names.
  providers.add('openai')
  const matches = [...providers].flatMap((providerId) =>
    names.flatMap((name) => {
      const found = lookUp(name, providerId)
      return found === null ? [] : [{ name, found }]
    }),
  )
  const [best] = matches
  const contextWindow =
    WINDOWS.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1] ??
    windowInName(model) ??
    matches.find(({ found }) => found.model.context_window !== undefined)?.found.model.context_window
  const isSplit = contextWindow === SPLIT_WINDOW.window && names.some((name) => SPLIT_WINDOW.models.test(name))
  return {
    contextWindow,
    inputLimit: isSplit ? SPLIT_WINDOW.input : undefined,
    pricesAt: best === undefined ? () => undefined : priceHistory(best.name, best.found, serviceTier),
  }
}

function priceHistory(name: string, found: GenaiPrices.PriceCalculation, tier?: string): ListedModel['pricesAt'] {
  if (!tier && !Array.isArray(found.model.prices)) return () => found.model_price
  // Prices change on a date, or at a time of day. The spans of runs that go on at once lie within a few minutes.
  const byMinute = new LRUCache<number, { prices?: Prices }>({
    max: MINUTES_REMEMBERED,
    memoMethod: (minute) => ({
      prices: lookUp(name, found.provider.id, new Date(minute * MS_PER_MINUTE), tier)?.model_price,
    }),
  })
  return (timeNs) => byMinute.memo(Number(timeNs / NS_PER_MINUTE)).prices
}
