import type { Attributes, AttributeValue } from '../otlp/types.ts'
import { asText, isObject } from '../support/json/values.ts'
import { toPlain } from './plain-value.ts'
import { toStructure } from './printed-value.ts'

/**
 * The attributes, and beside them what these paths lead to. A path such as `app.reply.choices[0].text` begins with
 * the longest name that is an attribute, and goes on inside its value.
 */
export function withPaths(attributes: Attributes, paths: readonly string[]): Attributes {
  const found: Attributes = new Map()
  const structures = new Map<string, unknown>()
  for (const path of paths) {
    if (attributes.has(path)) continue
    const ends = [...path.matchAll(/[.[]/g)].map(({ index }) => index)
    const key = ends.map((end) => path.slice(0, end)).findLast((name) => attributes.has(name))
    if (key === undefined) continue
    if (!structures.has(key)) structures.set(key, toStructure(toPlain(attributes.get(key))))
    const steps = path.slice(key.length).match(/[^.[\]]+/g) ?? []
    const value = toAttribute(steps.reduce(stepInto, structures.get(key)))
    if (value !== undefined) found.set(path, value)
  }
  return found.size > 0 ? new Map([...attributes, ...found]) : attributes
}

function stepInto(value: unknown, step: string): unknown {
  const inner = toStructure(value)
  if (Array.isArray(inner)) return /^-?\d+$/.test(step) ? inner.at(Number(step)) : undefined
  return isObject(inner) && Object.hasOwn(inner, step) ? inner[step] : undefined
}

function toAttribute(value: unknown): AttributeValue | undefined {
  return typeof value === 'number' || typeof value === 'boolean' ? value : asText(value ?? undefined)
}
