import { z } from 'zod'

const count = (fallback: number, description: string) => z.int().min(1).default(fallback).describe(description)

export const optionsSchema = z.strictObject({
  trace_budget_usd: z.number().min(0).optional().describe('The budget for one trace, in dollars.'),
  conversation_budget_usd: z.number().min(0).optional().describe('The budget for one conversation, in dollars.'),
  budget_attribute_per: z
    .enum(['conversation', 'trace'])
    .default('conversation')
    .describe('What `spanwatch.budget_usd` limits in a trace that belongs to a conversation.'),
  critical_budget_factor: z.number().min(1).default(2).describe('Spending this many times the budget is critical.'),
  growth_steps: count(3, 'How many steps in a row must each cost more than the last for `growth`.'),
  growth_factor: z.number().gt(1).default(2).describe('How many times more.'),
  growth_min_usd: z.number().min(0).default(0.1).describe('What the last of those steps must cost, in dollars.'),
  dear_usd_per_million: z.number().min(0).default(20).describe('The output price from which a model is dear.'),
  trivial_input_tokens: count(1000, 'The most input tokens in a trivial call.'),
  short_answer_tokens: count(50, 'The most output tokens in a trivial or simple call.'),
  trivial_calls: count(3, 'How many trivial calls to a dear model are reported without waiting for the trace to end.'),
  simple_task_tokens: count(100_000, 'The most tokens that a trace may spend on short answers with no tools.'),
  cache_misses: count(3, 'How many calls in a row must miss the cache for `cache_miss`.'),
  cache_min_tokens: count(4096, 'The fewest tokens that a call must pay for again. Providers cache no short prompt.'),
  cache_minutes: z
    .number()
    .gt(0)
    .default(5)
    .describe("How long the provider's cache lives, unless a call asks for an hour."),
  cache_min_usd: z.number().min(0).default(0.01).describe('The loss from which `cache_miss` is a warning, in dollars.'),
  cheaper_models: z
    .array(z.string().min(1))
    .default(['gpt-4.1-mini', 'claude-haiku-4-5', 'gemini-2.5-flash', 'grok-3-mini', 'gpt-4.1-nano'])
    .describe('The models to suggest: the first that fits and costs less, one of the same family before others.'),
})

export type Options = z.output<typeof optionsSchema>
