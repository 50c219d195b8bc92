// These follow the conventions. They are told apart because each has its own switch for content, or none.
import type { Dialect } from '../dialect.ts'

export const agentFramework: Dialect = {
  name: 'agent-framework',
  matches: (span) => span.isFrom('agent_framework') || span.isFrom('Experimental.Microsoft.Agents.AI'),
  read: () => ({}),
}

export const autoGen: Dialect = {
  name: 'autogen',
  matches: (span) => span.span.scope.name === 'autogen-core',
  read: () => ({}),
}

export const semanticKernel: Dialect = {
  name: 'semantic-kernel',
  matches: (span) => span.isFrom('semantic_kernel') || span.isFrom('Microsoft.SemanticKernel'),
  read(span) {
    if (!span.has('gen_ai.agent.invocation_input')) return {}
    return {
      input: span.toMessages(span.value('gen_ai.agent.invocation_input'), 'user'),
      output: span.toMessages(span.value('gen_ai.agent.invocation_output'), 'assistant'),
    }
  },
}
