import { toolsIn } from '../../annotations/tool-definitions.ts'
import type { ModelOperation } from '../../dialects/operation.ts'
import type { Caches } from '../../support/caches.ts'
import { allNamed, bulkOf } from '../shared/naming.ts'

/** With less, no one thing is to blame. */
const TELLING_SHARE = 0.3

/** Undefined where the messages were not captured, or are not what fills the window. */
export function adviceOnFilling({
  input = [],
  instructions = '',
  toolDefinitions = '',
}: ModelOperation): string | undefined {
  const bulk = bulkOf(input)
  if (!bulk || bulk.share < TELLING_SHARE || bulk.length < instructions.length + toolDefinitions.length)
    return undefined
  const remedy = bulk.tool === undefined ? 'Summarise or drop old turns' : 'Have it give less, or drop its old results'
  return `Of the recorded messages, ${Math.round(100 * bulk.share)}% is ${bulk.what}. ${remedy} before the next call.`
}

export function adviceOnOverhead({ toolDefinitions = '' }: ModelOperation, toolShare: number, caches: Caches): string {
  const sizes = Array.from(toolsIn(toolDefinitions, caches), ([name, { length }]) => ({ name, length }))
  if (toolShare < 0.5 || sizes.length === 0)
    return 'Most of it is the system prompt. Move what is rarely needed to a document that the agent can look up.'
  const largest = allNamed(sizes.sort((a, b) => b.length - a.length).map(({ name }) => name))
  return `Most of it is the definitions of the tools, led by ${largest}. Offer only those that the task needs.`
}
