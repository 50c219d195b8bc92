import { defineDetector } from '../detector.ts'
import { watchBudgets } from './budget.ts'
import { watchCache } from './cache-miss.ts'
import { watchGrowth } from './growth.ts'
import { optionsSchema } from './options.ts'
import { watchOversizedModels } from './oversized.ts'

export const cost = defineDetector({
  name: 'cost',
  description: 'A run spends more than its budget, spends ever faster, pays for too much model, or misses the cache.',
  needs: 'model calls with token usage or their input, to a model whose price is known',
  kinds: {
    budget: {
      description: 'A trace or conversation has cost more than its budget.',
      advice: 'Stop the run or raise its budget, and look at its dearest calls with `spanwatch show`.',
    },
    growth: {
      description: 'Several steps in a row each cost at least twice the last.',
      advice: 'Find what is multiplying in the prompt: a history nested in itself, or tool results that are never cut.',
    },
    oversized_model: {
      description: 'A dear model did a trivial task, or a simple one took over 100,000 tokens.',
      advice: 'Try the cheaper model on this task, and compare its answers.',
    },
    cache_miss: {
      description: 'A long prompt is paid for in full again and again, where the cache could have held it.',
      advice:
        'Keep the tools, the system prompt and the history the same from call to call, and put what changes last.',
    },
  },
  options: optionsSchema,
  tunables: [
    { option: 'growth_min_usd', kinds: ['growth'], quietest: 5 },
    { option: 'cache_min_usd', kinds: ['cache_miss'], quietest: 5 },
  ],
  checks: [
    { scope: 'run', tier: 'text', start: watchBudgets },
    { scope: 'agent', tier: 'text', start: watchGrowth },
    { scope: 'run', tier: 'text', start: watchOversizedModels },
    { scope: 'agent', tier: 'text', start: watchCache },
  ],
})
