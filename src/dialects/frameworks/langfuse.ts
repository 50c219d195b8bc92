import { asCount, asNumber, asObject, type JsonObject } from '../../support/json/values.ts'
import { type Dialect, isReview, kindTable, mergeReadings } from '../dialect.ts'
import { failureIf } from '../failure.ts'
import type { Usage } from '../operation.ts'
import { readUsageObject, withCacheAdded, withReasoningAdded } from '../usage.ts'
import { readChainRun } from './langgraph.ts'
import { readCall } from './wrapped-call.ts'

const OBSERVATION = 'langfuse.observation'

const kindOf = kindTable({
  model: ['generation'],
  tool: ['tool'],
  agent: ['agent'],
  retrieval: ['retriever'],
  embedding: ['embedding'],
})

export const langfuse: Dialect = {
  name: 'langfuse',
  matches: (span) => span.has(`${OBSERVATION}.type`, `${OBSERVATION}.input`, 'langfuse.session.id'),
  read(span, soFar) {
    const named = kindOf(span.name(`${OBSERVATION}.type`)) ?? soFar.kind ?? 'other'
    const chain = readChainRun({
      name: span.span.name,
      isChain: named === 'agent' || named === 'other',
      metadata: (key) => span.value(`${OBSERVATION}.metadata.${key}`),
      output: () => span.value(`${OBSERVATION}.output`),
    })
    const kind = chain.kind ?? named
    return mergeReadings(chain, readCall(span, kind, `${OBSERVATION}.input`, `${OBSERVATION}.output`), {
      kind,
      isReview: isReview(span.name(`${OBSERVATION}.type`)),
      // A session id alone is set on other instrumentations' spans too.
      dialect: span.has(`${OBSERVATION}.type`) ? this.name : soFar.dialect,
      conversationId: span.name('langfuse.session.id') ?? soFar.conversationId,
      model: span.name(`${OBSERVATION}.model.name`),
      usage: readUsage(asObject(span.json(`${OBSERVATION}.usage_details`))),
      costUsd: asNumber(asObject(span.json(`${OBSERVATION}.cost_details`)).total),
      error: failureIf(span.name(`${OBSERVATION}.level`) === 'ERROR', span.name(`${OBSERVATION}.status_message`)),
    })
  },
}

/** In its own spelling each token is in one count only. It also takes a provider's usage as it is. */
function readUsage(details: JsonObject): Usage | undefined {
  if (details.input === undefined && details.output === undefined) return readUsageObject(details)
  const counts = {
    inputTokens: asCount(details.input),
    outputTokens: asCount(details.output),
    cacheReadTokens: asCount(
      details.input_cached_tokens ?? details.input_cache_read ?? details.cache_read_input_tokens,
    ),
    cacheWriteTokens: asCount(details.input_cache_creation ?? details.cache_creation_input_tokens),
    reasoningTokens: asCount(details.output_reasoning_tokens ?? details.output_reasoning),
  }
  const isInclusive = asCount(details.total) === (counts.inputTokens ?? 0) + (counts.outputTokens ?? 0)
  return isInclusive ? counts : withReasoningAdded(withCacheAdded(counts))
}
