import { nameWords, wordSet } from '../../text/words.ts'
import type { Direction } from './options.ts'

const FALLS = wordSet(`loss error errors err mse rmse mae mape nll perplexity ppl wer cer bpb bpc latency duration cost
  regret distance divergence residual failure failures failed failing violations bugs defects warnings remaining
  toxicity hallucination hallucinations bias harmfulness`)
const RISES = wordSet(`accuracy acc f1 precision recall auc auroc map mrr ndcg iou bleu rouge r2 reward fitness pass
  passed passing success win coverage quality relevance relevancy correctness faithfulness groundedness coherence
  fluency helpfulness similarity throughput`)
/** They name no quality of their own: a `toxicity_score` falls. */
const RISES_IF_ALONE = wordSet('score rating')
const NEGATIONS = wordSet('neg negative no non not free')

/** Which way is better, where the name says so beyond doubt. */
export function directionOf(metric: string): Direction | undefined {
  const words = nameWords(metric)
  const has = (set: ReadonlySet<string>): boolean => words.some((word) => set.has(word))
  if (has(NEGATIONS)) return undefined
  // The last such word is the noun: `reward_loss` is a loss, and `error_recall` a recall.
  const noun = words.findLast((word) => FALLS.has(word) || RISES.has(word))
  if (noun !== undefined) return FALLS.has(noun) ? 'down' : 'up'
  return has(RISES_IF_ALONE) ? 'up' : undefined
}
