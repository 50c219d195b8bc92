import { parseField } from '../../support/json/scan.ts'
import { asArray, asName, asObject, asText } from '../../support/json/values.ts'
import type { Dialect, Kind, Reading } from '../dialect.ts'
import { failureIf } from '../failure.ts'
import type { SpanView } from '../span-view.ts'
import { readUsageObject } from '../usage.ts'
import { readCall } from './wrapped-call.ts'

const KINDS = new Map<string, Kind>([
  ['haystack.agent.run', 'agent'],
  ['haystack.agent.step.llm', 'model'],
  ['haystack.agent.step.tool', 'tool'],
])

/** Its own tracer. With content off, that records no usage either. */
export const haystack: Dialect = {
  name: 'haystack',
  matches: ({ span }) => span.name.startsWith('haystack.'),
  read(span) {
    const { name } = span.span
    const component = span.name('haystack.component.type')
    const kind = KINDS.get(name) ?? kindOfComponent(component)
    const prefix = component === undefined ? name.replace(/\.run$/, '') : 'haystack.component'
    const call = { ...readCall(span, kind, `${prefix}.input`, `${prefix}.output`), kind }
    if (kind === 'model') return { ...call, ...readGeneration(span, prefix) }
    if (kind === 'agent') return { ...call, agentName: 'agent' }
    if (kind !== 'tool') return call
    const error = failureIf(span.value('haystack.tool.error') === true, asName(parseField(call.result, 'error')))
    return { ...call, toolName: span.name('haystack.tool.name'), error }
  },
}

function kindOfComponent(type = ''): Kind {
  if (type.endsWith('Generator')) return 'model'
  if (type.endsWith('Retriever')) return 'retrieval'
  return type.endsWith('Embedder') ? 'embedding' : 'other'
}

/** A chat generator keeps the model and usage in its reply, and a text generator beside it. */
function readGeneration(span: SpanView, prefix: string): Reading {
  const output = asObject(span.json(`${prefix}.output`))
  const meta = asObject(asObject(asArray(output.replies)[0]).meta ?? asArray(output.meta)[0])
  const prompt = parseField(asText(span.value(`${prefix}.input`)), 'prompt')
  return {
    ...(typeof prompt === 'string' && { input: span.toMessages([{ content: prompt }], 'user') }),
    model: asName(meta.model),
    usage: readUsageObject(meta.usage),
  }
}
