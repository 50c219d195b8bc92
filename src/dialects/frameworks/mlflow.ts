import { parseField } from '../../support/json/scan.ts'
import { asName, asObject, asText, parseJson } from '../../support/json/values.ts'
import { type Dialect, kindTable, mergeReadings } from '../dialect.ts'
import type { SpanView } from '../span-view.ts'
import { readUsageObject } from '../usage.ts'
import { readChainRun } from './langgraph.ts'
import { readCall } from './wrapped-call.ts'

const kindOf = kindTable({
  model: ['llm', 'chat_model'],
  tool: ['tool'],
  agent: ['agent'],
  retrieval: ['retriever'],
  embedding: ['embedding'],
})

export const mlflow: Dialect = {
  name: 'mlflow',
  matches: (span) => span.has('mlflow.spanType'),
  read(span) {
    const named = kindOf(decodedName(span, 'mlflow.spanType'))
    const metadata = asObject(span.json('metadata'))
    const chain = readChainRun({
      name: span.span.name,
      isChain: named === undefined,
      metadata: (key) => metadata[key],
      output: () => span.value('mlflow.spanOutputs'),
    })
    const kind = chain.kind ?? named ?? 'other'
    const response = kind === 'model' ? asText(span.value('mlflow.spanOutputs')) : undefined
    return mergeReadings(chain, readCall(span, kind, 'mlflow.spanInputs', 'mlflow.spanOutputs'), {
      kind,
      conversationId: decodedName(span, 'session.id'),
      provider: decodedName(span, 'mlflow.llm.provider'),
      model: decodedName(span, 'mlflow.llm.model') ?? asName(parseField(response, 'model')),
      responseId: asName(parseField(response, 'id')),
      usage: readUsageObject(parseField(response, 'usage')) ?? readUsageObject(span.json('mlflow.chat.tokenUsage')),
    })
  },
}

/** It writes every value as JSON, so text keeps its quotes. */
function decodedName(span: SpanView, key: string): string | undefined {
  const text = span.name(key)
  return text?.startsWith('"') ? asName(parseJson(text)) : text
}
