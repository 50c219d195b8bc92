import { fitted } from '../support/arrays.ts'
import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { digest } from '../support/hash.ts'
import { asArray, asObject, asText } from '../support/json/values.ts'
import type { Leaf } from '../text/leaves.ts'
import { leavesOfText, parseLoosely, parseStructure } from '../text/leaves.ts'
import { elementsOf } from '../text/markup.ts'
import { stableForm } from '../text/volatile.ts'

/** What a call gave back, out of its envelope. */
export interface Content {
  readonly text: string
  readonly leaves: readonly Leaf[]
  /** Equal for contents that differ only in timestamps, generated ids and the like. */
  readonly key: string
}

const MAY_BE_ENVELOPE = /["']?type["']?\s?[:=]\s?["']text["']|structured_?[cC]ontent/
const MAX_ENVELOPES = 3
const ENVELOPE_HEAD_LENGTH = 400
const ENVELOPE_TAIL_LENGTH = 200

/** In a loop, the same result comes again and again. */
export const contentOf: (result: string, caches: Caches) => Content = perText((text, caches) => {
  const elements = elementsOf(text)
  const leaves = elements
    ? elements.map(({ name, body }) => ({ path: `.${name}`, key: name, text: body.trim() }))
    : leavesOfText(text)
  return { text, leaves: fitted(leaves), key: digest(stableForm(leaves, caches)) }
}, 3)

/** MCP wraps a result as `{ content: [{ type: 'text', text }], isError }`, and clients pass on all or part of that. */
export function openEnvelope(result: string, depth = 0): { text: string; isError: boolean } | undefined {
  const outer = openOneEnvelope(result)
  // A server that passes calls on to others wraps their results again.
  const inner = outer && depth < MAX_ENVELOPES ? openEnvelope(outer.text, depth + 1) : undefined
  return outer && inner ? { text: inner.text, isError: outer.isError || inner.isError } : outer
}

function openOneEnvelope(result: string): { text: string; isError: boolean } | undefined {
  if (!MAY_BE_ENVELOPE.test(result.slice(0, ENVELOPE_HEAD_LENGTH) + result.slice(-ENVELOPE_TAIL_LENGTH)))
    return undefined
  const value = parseStructure(result) ?? parseLoosely(result)
  const envelope = asObject(asObject(value).result ?? value)
  const blocks = asArray(envelope.content ?? value).map(asObject)
  const structured = envelope.structuredContent ?? envelope.structured_content ?? undefined
  const isWhole =
    blocks.length > 0
      ? blocks.every(({ type }) => typeof type === 'string') && blocks.some(({ type }) => type === 'text')
      : structured !== undefined
  if (!isWhole) return undefined
  const texts = blocks.map((block) =>
    block.type === 'text' && typeof block.text === 'string' ? block.text : asText(block),
  )
  return {
    text: texts.length > 0 ? texts.join('\n') : (asText(structured) ?? ''),
    isError: (envelope.isError ?? envelope.is_error) === true,
  }
}

/** A terminal shows the command before its output, which would make every attempt's error look new. */
export function withoutEcho(result: string, command: string | undefined): string {
  if (!command || !result.startsWith(command)) return result
  const rest = result.slice(command.length)
  return /^(?:\r?\n|$)/.test(rest) ? rest.trimStart() : result
}
