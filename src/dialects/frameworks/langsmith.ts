import { type Dialect, kindTable, mergeReadings } from '../dialect.ts'
import { readUsageObject } from '../usage.ts'
import { readChainRun } from './langgraph.ts'
import { readCall } from './wrapped-call.ts'

const METADATA = 'langsmith.metadata.'

// Its operation name misleads: a prompt template is `chat`, and a retriever `embeddings`.
const kindOf = kindTable({ model: ['llm'], tool: ['tool'], retrieval: ['retriever'], embedding: ['embedding'] })

export const langSmith: Dialect = {
  name: 'langsmith',
  matches: (span) => span.has('langsmith.span.kind'),
  read(span) {
    const named = kindOf(span.name('langsmith.span.kind'))
    const chain = readChainRun({
      name: span.span.name,
      isChain: named === undefined,
      metadata: (key) => span.value(METADATA + key),
      output: () => span.value('gen_ai.completion'),
    })
    const kind = chain.kind ?? named ?? 'other'
    const isHidden = span.value('gen_ai.prompt') === '{}' && span.value('gen_ai.completion') === '{}'
    if (isHidden) span.gaps.add('redacted')
    return mergeReadings(chain, isHidden ? {} : readCall(span, kind, 'gen_ai.prompt', 'gen_ai.completion'), {
      kind,
      provider: span.name(`${METADATA}ls_provider`),
      usage: kind === 'model' ? readUsageObject(span.json(`${METADATA}usage_metadata`)) : undefined,
    })
  },
}
