import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { asObject, parseJson } from '../support/json/values.ts'

export interface ToolDescription {
  readonly tool: string | undefined
  /** All the prose in its definition: its own description, and those of its parameters. */
  readonly text: string
}

/** What each tool that a model was offered says of itself. Definitions that were cut short are one text. */
export const descriptionsIn: (toolDefinitions: string, caches: Caches) => readonly ToolDescription[] = perText(
  (json) => {
    const definitions = parseJson(json)
    if (!Array.isArray(definitions)) return [{ tool: undefined, text: json }]
    return definitions.flatMap((definition) => {
      const { name } = { ...asObject(definition), ...asObject(asObject(definition).function) }
      const text = proseIn(definition).join('\n\n')
      return text === '' ? [] : [{ tool: typeof name === 'string' ? name : undefined, text }]
    })
  },
)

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
