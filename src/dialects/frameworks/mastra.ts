import { asObject } from '../../support/json/values.ts'
import type { Dialect, Reading } from '../dialect.ts'
import type { SpanView } from '../span-view.ts'

/** What it leaves at the end of a text that it cut. */
const CUT_MARK = '…[truncated]'

export const mastra: Dialect = {
  name: 'mastra',
  matches: (span) => span.has('mastra.span.type'),
  read(span, soFar) {
    if (soFar.result?.includes(CUT_MARK)) span.gaps.add('truncated')
    return {
      ...readSpan(span),
      conversationId: soFar.conversationId ?? span.name('mastra.metadata.threadId'),
      // Such as `openai.chat`: the provider, then its API.
      provider: soFar.provider?.replace(/\.(?:chat|responses|messages|generative-ai)$/, ''),
    }
  },
}

function readSpan(span: SpanView): Reading {
  switch (span.name('mastra.span.type')) {
    case 'agent_run':
      return {
        input: span.toMessages(span.value('mastra.agent_run.input'), 'user'),
        output: span.toMessages(asObject(span.json('mastra.agent_run.output')).text, 'assistant'),
      }
    case 'model_generation':
      // It spans all of an agent's steps.
      return { isUsageSummed: true }
    case 'model_step': {
      // The model call inside a step has no output of its own, and takes this one.
      const { text, toolCalls } = asObject(span.json('mastra.model_step.output'))
      if ((text ?? toolCalls) === undefined) return {}
      const input = span.toMessages(span.value('mastra.model_step.input'), 'user')
      return { kind: 'model', input, ...span.toAnswer([{ role: 'assistant', text, toolCalls }]) }
    }
    default:
      return {}
  }
}
