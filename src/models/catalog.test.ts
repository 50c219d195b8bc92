import { expect, test } from 'vitest'
import { catalogSchema, createCatalog } from './catalog.ts'

const at = (date: string): bigint => BigInt(Date.parse(date)) * 1_000_000n
const NOW = at('2026-01-15')
const catalog = createCatalog()

test.each([
  ['openai', 'gpt-4o-2024-08-06', 2.5, 128_000],
  ['openai.chat', 'gpt-4.1', 2, 1_047_576],
  [undefined, 'openai:gpt-4o', 2.5, 128_000],
  [undefined, 'gpt-4-128k', 10, 128_000],
  [undefined, 'gpt-4-0613', 30, 8192],
  [undefined, 'text-embedding-3-small', 0.02, 8192],
  ['az.ai.openai', 'gpt-35-turbo', 0.5, 16_385],
  [undefined, 'Claude 3.5 Sonnet', 3, 200_000],
  [undefined, 'anthropic/claude-sonnet-4.5', 3, 200_000],
  ['aws.bedrock', 'us.anthropic.claude-3-5-sonnet-20241022-v2:0', 3, 200_000],
  ['gcp.vertex_ai', 'gemini-2.5-pro', 1.25, 1_048_576],
  [undefined, 'models/gemini-2.0-flash-001', 0.1, 1_000_000],
  [undefined, 'groq/llama-3.3-70b-versatile', 0.59, 131_072],
  ['openai', 'grok-3', 3, 131_072],
  ['x_ai', 'grok-3', 3, 131_072],
  ['mistral_ai', 'mistral-large-2411', 2, 131_072],
  ['cohere', 'command-r-plus', 2.5, 128_000],
])('%s, %s', (provider, model, usdPerMillion, window) => {
  expect(catalog.costOf({ provider, model }, { inputTokens: 1000 }, NOW)).toBeCloseTo(usdPerMillion / 1000, 9)
  expect(catalog.contextWindowOf({ provider, model })).toBe(window)
})

test('unknown is never zero', () => {
  for (const model of [{ model: 'in-house-7b' }, { provider: 'ollama', model: 'gpt-oss-20b' }, { model: '' }, {}]) {
    expect(catalog.costOf(model, { inputTokens: 10 }, NOW)).toBeUndefined()
    expect(catalog.contextWindowOf(model)).toBeUndefined()
  }
  expect(catalog.costOf({ model: 'gpt-4o' }, {}, NOW)).toBeUndefined()
})

test('cached tokens are part of the input, at their own prices', () => {
  const usage = { inputTokens: 100_000, cacheReadTokens: 60_000, cacheWriteTokens: 20_000, outputTokens: 1000 }
  expect(catalog.costOf({ model: 'claude-sonnet-4-5' }, usage, NOW)).toBeCloseTo(0.06 + 0.018 + 0.075 + 0.015, 9)
})

test('a tier holds for the whole call, at the prices of its day', () => {
  const usage = { inputTokens: 300_000, outputTokens: 1000 }
  expect(catalog.costOf({ model: 'claude-sonnet-4-6' }, usage, at('2026-03-01'))).toBeCloseTo(1.8 + 0.0225, 9)
  expect(catalog.costOf({ model: 'claude-sonnet-4-6' }, usage, at('2026-04-01'))).toBeCloseTo(0.9 + 0.015, 9)
  expect(catalog.costOf({ model: 'claude-sonnet-4-6' }, usage, at('2026-03-01'))).toBeCloseTo(1.8 + 0.0225, 9)
})

test("the user's entries come first, and leave the rest as listed", () => {
  const own = createCatalog(
    catalogSchema.parse({
      models: {
        'In-House': { input_usd_per_million: 1, output_usd_per_million: 0, context_window: 4000 },
        'azure/gpt-4o': { input_usd_per_million: 2 },
        'gpt-4': { context_window: 128_000 },
      },
    }),
  )
  const usage = { inputTokens: 1_000_000, outputTokens: 1_000_000 }
  expect(own.costOf({ provider: 'vllm', model: 'in-house' }, usage, NOW)).toBe(1)
  expect(own.costOf({ provider: 'azure.ai.openai', model: 'gpt-4o-2024-08-06' }, usage, NOW)).toBe(12)
  expect(own.costOf({ provider: 'openai', model: 'gpt-4o' }, usage, NOW)).toBe(12.5)
  expect([own.contextWindowOf({ model: 'gpt-4' }), own.costOf({ model: 'gpt-4' }, usage, NOW)]).toEqual([128_000, 90])
})

test.each([
  ['the priority tier', { model: 'gpt-5', serviceTier: 'priority' }, { outputTokens: 10_000 }, 0.45],
  ['the flex tier', { model: 'gpt-5', serviceTier: 'flex' }, { outputTokens: 10_000 }, 0.1125],
  ['a batch', { model: 'claude-opus-4-6', serviceTier: 'batch' }, {}, 0.25],
  ['a tier with no price of its own', { model: 'gpt-5', serviceTier: 'auto' }, {}, 0.125],
  [
    'one-hour cache writes',
    { model: 'claude-opus-4-6' },
    { cacheWriteTokens: 100_000, hourCacheWriteTokens: 60_000 },
    0.85,
  ],
  ['searches', { model: 'gpt-5' }, { webSearches: 3 }, 0.155],
  ['a fee for each request', { provider: 'perplexity', model: 'sonar' }, {}, 0.112],
])('prices %s', (_name, model, usage, usd) => {
  expect(catalog.costOf(model, { inputTokens: 100_000, ...usage }, at('2026-12-01'))).toBeCloseTo(usd, 9)
})

test('a name can give its window, and a model can take less input than its window', () => {
  expect(catalog.contextWindowOf({ model: 'claude-sonnet-4-5[1m]' })).toBe(1_000_000)
  expect(['gpt-5-mini', 'gpt-4o'].map((model) => catalog.inputLimitOf({ model }))).toEqual([272_000, undefined])
  const own = createCatalog({ models: { 'gpt-5': { context_window: 9000 }, 'gpt-4o': { input_limit: 500 } } })
  expect(['gpt-5', 'gpt-4o'].map((model) => own.inputLimitOf({ model }))).toEqual([undefined, 500])
})
