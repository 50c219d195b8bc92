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

const SCHEMA_KEYS = ['parameters', 'input_schema', 'inputSchema', 'parameters_json_schema']

const asFlag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined)

/** By name. Empty where the definitions were cut short. */
export const toolsIn: (toolDefinitions: string, caches: Caches) => ReadonlyMap<string, ToolDefinition> = perText(
  (json) => {
    const tools = new Map<string, ToolDefinition>()
    // Gemini groups its functions.
    const entries = asArray(parseJson(json)).flatMap((entry) => asObject(entry).function_declarations ?? [entry])
    for (const entry of entries) {
      const tool = { ...asObject(entry), ...asObject(asObject(entry).function) }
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
