import { analyzeSpans, noModels } from './analyze.ts'
import { Script } from './script.ts'

export const range = (count) => Array.from({ length: count }, (_, index) => index)

/** A run with one task, in which `round` is played `count` times. */
export function repeated(count, round, options = {}) {
  const script = new Script(options).user('Please see to it.')
  for (const index of range(count)) round(script, index)
  return script
}

/** A run in which `round` is played once for each item. */
export const each = (items, round, options) => repeated(items.length, (s, i) => round(s, items[i], i), options)

/** The numbered lines of a source file. */
export const page = (from, count, file = 'a') =>
  range(count)
    .map((index) => `${from + index}: const ${file}${from + index} = compute(${(from + index) * 7})`)
    .join('\n')

/** The findings of `loop` at `warning` or above. The model tier runs only where `models` is given. */
export async function loopsIn(script, { models = noModels, settings } = {}) {
  const spans = Array.isArray(script) ? script : script.end()
  const { alarms } = await analyzeSpans(spans, { only: ['loop'], models, settings })
  return alarms
}
