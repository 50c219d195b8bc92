import { z } from 'zod'

const count = (least: number, value: number) => z.number().int().min(least).default(value)
const share = (value: number) => z.number().min(0).max(1).default(value)

export const loopOptions = z.strictObject({
  repeats: count(2, 3).describe('Equal outputs, calls with results, errors or reworded calls that make a loop.'),
  cycles: count(2, 2).describe('Rounds of a repeated sequence of steps or agents that make a loop.'),
  critical_repeats: count(2, 6).describe('Repeats or rounds from which a loop is critical.'),
  relative_repeats: count(2, 10).describe('In place of `repeats` for actions that add up, such as scrolling.'),
  overwrites: count(2, 5).describe('Overwrites of one file, with no check between, that make a loop.'),
  max_steps_between: count(1, 20).describe('The most steps that may lie between two repeats of one call.'),
  pause_seconds: z.number().positive().default(5).describe('Idle time that makes a repeat a paced poll or retry.'),
  max_wait_minutes: z
    .number()
    .positive()
    .default(60)
    .describe('How long pauses excuse one failure. An unchanged result gets four times as long.'),
  state_changes: count(0, 2).describe('A state with more changed values than this is progress.'),
  known_share: share(0.95).describe('The share of a result that was seen before, from which it is no news.'),
  word_overlap: share(0.6).describe('The share of words that two queries have in common when one rewords the other.'),
  similar_steps: count(3, 6).describe('Steps without news that the meaning and cluster tiers need.'),
  similarity: share(0.8).describe('The mean cosine from which texts say the same. Fitted to the default model.'),
  query_similarity: share(0.78).describe('As `similarity`, for searches that find nothing. Short texts score lower.'),
  max_clusters: count(2, 4).describe('The most states that a run may circle among to be a `cluster`.'),
  ignore_tools: z.array(z.string()).default([]).describe('Tools that are meant to be called again and again.'),
})

export type LoopOptions = z.output<typeof loopOptions>
