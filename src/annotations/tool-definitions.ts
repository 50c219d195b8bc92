import type { ToolHints } from '../dialects/operation.ts'
import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { asArray, asObject, isObject, parseJson } from '../support/json/values.ts'

/** A tool as it was offered to a model. */
export interface ToolDefinition {
  /** MCP's, where the definition kept them. */
  readonly hints: ToolHints
  /** The JSON Schema of its arguments. */
  readonly schema: Readonly<Record<string, unknown>> | undefined
  /** Of the whole definition, in characters. */
  readonly length: number
}

export interface ToolDescription {
  readonly tool: string | undefined
  /** All the prose in its definition: its own description, and those of its parameters. */
  readonly text: string
}

const SCHEMA_KEYS = ['parameters', 'input_schema', 'inputSchema', 'parameters_json_schema']

const asFlag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined)

/** By name. Empty where the definitions were cut short. */
export const toolsIn: (toolDefinitions: string, caches: Caches) => ReadonlyMap<string, ToolDefinition> = perText(
  (json) => {
    const tools = new Map<string, ToolDefinition>()
    for (const entry of entriesOf(asArray(parseJson(json)))) {
      const tool = fieldsOf(entry)
      const { readOnlyHint, destructiveHint, openWorldHint } = asObject(tool.annotations)
      const hints = {
        readOnly: asFlag(readOnlyHint),
        destructive: asFlag(destructiveHint),
        openWorld: asFlag(openWorldHint),
      }
      const schema = SCHEMA_KEYS.map((key) => tool[key]).find(isObject)
      if (typeof tool.name === 'string') tools.set(tool.name, { hints, schema, length: JSON.stringify(entry).length })
    }
    return tools
  },
  3,
)

/** What each tool says of itself, even one with no name or another's. Definitions that were cut short are one text. */
export const descriptionsIn: (toolDefinitions: string, caches: Caches) => readonly ToolDescription[] = perText(
  (json) => {
    const definitions = parseJson(json)
    if (!Array.isArray(definitions)) return [{ tool: undefined, text: json }]
    return entriesOf(definitions).flatMap((entry) => {
      const { name } = fieldsOf(entry)
      const text = proseIn(entry).join('\n\n')
      return text === '' ? [] : [{ tool: typeof name === 'string' ? name : undefined, text }]
    })
  },
)

/** Gemini groups its functions. */
function entriesOf(definitions: readonly unknown[]): unknown[] {
  return definitions.flatMap((entry) => asObject(entry).function_declarations ?? [entry])
}

/** OpenAI nests a tool's fields. */
function fieldsOf(entry: unknown): Record<string, unknown> {
  return { ...asObject(entry), ...asObject(asObject(entry).function) }
}

/** A model reads defaults, titles and examples too, so any string that is more than a name counts. */
function proseIn(definition: unknown): string[] {
  const prose: string[] = []
  const values = [definition]
  for (const value of values) {
    if (typeof value === 'string' && !/^[\w.-]{0,64}$/.test(value)) prose.push(value)
    else if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) values.push(inner)
  }
  return prose
}
