import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import type { Usage } from '../dialects/operation.ts'
import { Caches } from '../support/caches.ts'
import { providerIdOf, spellingsOf } from './model-names.ts'
import { findListedModel, type ListedModel, type Prices } from './price-list.ts'
import { TokenCounter } from './tokens.ts'
import type { Catalog, ModelRef } from './types.ts'

const price = (what: string) => z.number().min(0).optional().describe(`Dollars for a million ${what}.`)

const entrySchema = z.strictObject({
  context_window: z.int().min(1).optional().describe('The most tokens in one call, input and output together.'),
  input_limit: z
    .int()
    .min(1)
    .optional()
    .describe('The most input tokens in one call, where that is less than the window.'),
  input_usd_per_million: price('input tokens'),
  output_usd_per_million: price('output tokens'),
  cache_read_usd_per_million: price('input tokens read from the cache; by default the input price'),
  cache_write_usd_per_million: price('input tokens written to the cache; by default the input price'),
})
type Entry = z.output<typeof entrySchema>

export const catalogSchema = z.strictObject({
  models: z
    .record(z.string().min(1), entrySchema)
    .default({})
    .describe(
      'Your own prices and context windows, by `model` or `provider/model`. They come before the built-in ones.',
    ),
})
export type CatalogSettings = z.output<typeof catalogSchema>

const THOUSAND = 1000
const MILLION = 1_000_000
const MODELS_REMEMBERED = 4096
/** Longer than any model's name, even as an ARN. */
const MAX_NAME_LENGTH = 512

export function createCatalog(settings: CatalogSettings = { models: {} }, caches = new Caches()): Catalog {
  const entries = new Map(Object.entries(settings.models).map(([name, entry]) => [name.toLowerCase(), entry]))
  const known = new LRUCache<string, ListedModel>({ max: MODELS_REMEMBERED })

  function find({ provider = '', model, serviceTier = '' }: ModelRef): ListedModel | undefined {
    if (model === undefined || provider.length + model.length + serviceTier.length > MAX_NAME_LENGTH) return undefined
    const key = `${provider}\n${model}\n${serviceTier}`
    let found = known.get(key)
    if (found === undefined) {
      found = withEntry(
        findListedModel({ provider, model, serviceTier: serviceTier.toLowerCase() }),
        findEntry(entries, provider, model),
      )
      known.set(key, found)
    }
    return found
  }

  return {
    tokens: new TokenCounter(caches),
    contextWindowOf: (model) => find(model)?.contextWindow,
    inputLimitOf: (model) => find(model)?.inputLimit,
    costOf(model, usage, timeNs) {
      const prices = find(model)?.pricesAt(timeNs)
      return prices === undefined ? undefined : costAt(prices, usage)
    },
  }
}

function findEntry(entries: ReadonlyMap<string, Entry>, provider: string, model: string): Entry | undefined {
  const prefixes = [`${provider.toLowerCase()}/`, `${providerIdOf(provider)}/`, '']
  const names = spellingsOf(model).flatMap((name) => prefixes.map((prefix) => prefix + name))
  return names.map((name) => entries.get(name)).find((entry) => entry !== undefined)
}

function withEntry(listed: ListedModel | undefined, entry: Entry = {}): ListedModel {
  const { context_window, input_limit, ...ownPrices } = entry
  const hasOwnPrices = Object.keys(ownPrices).length > 0
  return {
    contextWindow: context_window ?? listed?.contextWindow,
    inputLimit: input_limit ?? (context_window === undefined ? listed?.inputLimit : undefined),
    pricesAt(timeNs) {
      const prices = listed?.pricesAt(timeNs)
      if (!hasOwnPrices) return prices
      // The listed cache prices belong to the listed input price.
      const cachePrices = entry.input_usd_per_million === undefined ? prices : undefined
      return {
        input_mtok: entry.input_usd_per_million ?? prices?.input_mtok,
        output_mtok: entry.output_usd_per_million ?? prices?.output_mtok,
        cache_read_mtok: entry.cache_read_usd_per_million ?? cachePrices?.cache_read_mtok,
        cache_write_mtok: entry.cache_write_usd_per_million ?? cachePrices?.cache_write_mtok,
        cache_write_1h_mtok: entry.cache_write_usd_per_million ?? cachePrices?.cache_write_1h_mtok,
      }
    },
  }
}

/** Undefined where tokens were used that have no price. */
function costAt(prices: Prices, usage: Usage): number | undefined {
  if (usage.inputTokens === undefined && usage.outputTokens === undefined) return undefined
  const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage
  const forAnHour = Math.min(usage.hourCacheWriteTokens ?? 0, cacheWriteTokens)
  const writeRate = prices.cache_write_mtok ?? prices.input_mtok
  const items = [
    [Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens), prices.input_mtok],
    [cacheReadTokens, prices.cache_read_mtok ?? prices.input_mtok],
    [cacheWriteTokens - forAnHour, writeRate],
    [forAnHour, prices.cache_write_1h_mtok ?? writeRate],
    [outputTokens, prices.output_mtok],
  ] as const
  let total = 0
  for (const [tokens, rate] of items) {
    if (tokens === 0) continue
    if (rate === undefined) return undefined
    total += tokens * rateFor(rate, inputTokens)
  }
  const fees =
    rateFor(prices.requests_kcount ?? 0, inputTokens) +
    (usage.webSearches ?? 0) * rateFor(prices.web_searches_kcount ?? 0, inputTokens)
  return total / MILLION + fees / THOUSAND
}

/** A tier is chosen by the size of the input, and holds for the whole call. */
function rateFor(rate: NonNullable<Prices[string]>, inputTokens: number): number {
  if (typeof rate === 'number') return rate
  return rate.tiers.findLast((tier) => inputTokens > tier.start)?.price ?? rate.base
}
