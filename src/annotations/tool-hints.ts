import type { ToolHints } from '../dialects/operation.ts'
import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { asArray, asObject, parseJson } from '../support/json/values.ts'

const asFlag = (value: unknown): boolean | undefined => (typeof value === 'boolean' ? value : undefined)

/** MCP's hints, by tool, where the definitions that a model was offered kept them. */
export const hintsIn: (toolDefinitions: string, caches: Caches) => ReadonlyMap<string, ToolHints> = perText((json) => {
  const hints = new Map<string, ToolHints>()
  for (const entry of json.includes('Hint"') ? asArray(parseJson(json)) : []) {
    const tool = { ...asObject(entry), ...asObject(asObject(entry).function) }
    const { readOnlyHint, destructiveHint, openWorldHint } = asObject(tool.annotations)
    const stated = {
      readOnly: asFlag(readOnlyHint),
      destructive: asFlag(destructiveHint),
      openWorld: asFlag(openWorldHint),
    }
    if (typeof tool.name === 'string') hints.set(tool.name, stated)
  }
  return hints
}, 0)
