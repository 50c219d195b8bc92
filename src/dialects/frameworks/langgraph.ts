// LangChain and LangGraph have no spans of their own: each instrumentation passes their run metadata on.

import { asArray, asName, asObject, isObject, unwrapJson } from '../../support/json/values.ts'
import type { Reading } from '../dialect.ts'
import type { Signals } from '../operation.ts'

/** What LangGraph calls a graph that was given no name. */
const UNNAMED_GRAPH = 'LangGraph'

export interface ChainRun {
  readonly name: string
  /** Whether it is neither a model call, a tool call nor a retrieval. */
  readonly isChain: boolean
  metadata(key: string): unknown
  output(): unknown
}

/** A graph is an agent. Its nodes are not, whatever their names, and each tells how it changed the state. */
export function readChainRun(run: ChainRun): Reading {
  const agentName = asName(run.metadata('lc_agent_name'))
  const common = { agentName, conversationId: asName(run.metadata('thread_id') ?? run.metadata('session_id')) }
  if (!run.isChain) return { ...common, callId: asName(run.metadata('lc_tool_call_id')) }
  if (run.name === run.metadata('langgraph_node')) return { ...common, kind: 'other', state: updateOf(run.output()) }
  const agent = { ...common, kind: 'agent', agentName: run.name } as const
  const isOutermost = run.metadata('ls_integration') === 'langgraph' && run.metadata('langgraph_node') === undefined
  const isGraph = isOutermost || run.name === agentName || run.name === UNNAMED_GRAPH
  // OpenInference drops the field's name from an update of one text field, so that shows only in the final state.
  if (isGraph) return { ...agent, state: updateOf(run.output()) }
  return run.name === 'AgentExecutor' ? agent : common
}

/** A node returns its update, or commands that hold it. Messages are the history, and are checked as that. */
function updateOf(output: unknown): Signals['state'] {
  const returned = withoutEnvelope(unwrapJson(output))
  const updates = (Array.isArray(returned) ? asArray(returned) : [returned]).map((item) =>
    isObject(item) && 'goto' in item ? item.update : item,
  )
  const fields = updates.flatMap((update) => Object.entries(asObject(update))).filter(([key]) => key !== 'messages')
  return fields.length > 0 ? { value: Object.fromEntries(fields), partial: true } : undefined
}

/** OpenLLMetry wraps every output, and LangSmith those that are not objects. */
function withoutEnvelope(output: unknown): unknown {
  const fields = asObject(output)
  if ('outputs' in fields && 'kwargs' in fields) return fields.outputs
  const isWrapped = Object.keys(fields).length === 1 && 'output' in fields
  return isWrapped ? fields.output : output
}
