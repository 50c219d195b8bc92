import { asObject } from '../support/json/values.ts'
import type { ToolHints } from './operation.ts'
import { toPlain } from './plain-value.ts'
import type { SpanView } from './span-view.ts'

const HINT = /(?:^|[._])(?:(read_?only)|(destructive)|open_?world)_?hint$/i
const HOLDS_HINTS = /(?:^|\.)(?:annotations|metadata)$/

/** No convention names MCP's annotations, so they are known by their own names, as attributes or inside one. */
export function readToolHints(span: SpanView): ToolHints | undefined {
  let hints: ToolHints | undefined
  const take = (key: string, value: unknown): void => {
    const [isHint, readOnly, destructive] = HINT.exec(key) ?? []
    const word = isHint && String(value).toLowerCase()
    if (word !== 'true' && word !== 'false') return
    hints = { ...hints, [readOnly ? 'readOnly' : destructive ? 'destructive' : 'openWorld']: word === 'true' }
  }
  for (const [key, value] of span.attributes) {
    if (!HOLDS_HINTS.test(key)) take(key, toPlain(value))
    else {
      const fields = asObject(span.json(key))
      for (const entry of Object.entries({ ...fields, ...asObject(fields.annotations) })) take(...entry)
    }
  }
  return hints
}
