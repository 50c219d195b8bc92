import { mapDefined } from '../support/arrays.ts'
import { matchesOf } from '../support/text.ts'

/** `<name>body</name>`, where it stands in a text. */
export interface Element {
  readonly name: string
  readonly body: string
  readonly start: number
  readonly end: number
}

const OPENING_TAG = /\s*<([a-z][\w:-]{0,47})(?: [^<>]{0,200})?>/iy

/** The element that begins at `from`, after any white space. Prompts use tags loosely, so nesting is not checked. */
export function elementAt(text: string, from = 0): Element | undefined {
  OPENING_TAG.lastIndex = from
  const name = OPENING_TAG.exec(text)?.[1]
  const bodyStart = OPENING_TAG.lastIndex
  const bodyEnd = name === undefined ? -1 : text.indexOf(`</${name}>`, bodyStart)
  if (name === undefined || bodyEnd < 0) return undefined
  return { name, body: text.slice(bodyStart, bodyEnd), start: from, end: bodyEnd + `</${name}>`.length }
}

/** The element that ends at `to`, before any white space. */
export function elementBefore(text: string, to = text.length): Element | undefined {
  const head = text.slice(0, to).trimEnd()
  const name = /<\/([a-z][\w:-]{0,47})>$/i.exec(head.slice(-52))?.[1]
  const start = name === undefined ? -1 : head.lastIndexOf(`<${name}`)
  const element = start < 0 ? undefined : elementAt(text, start)
  return element?.end === head.length ? element : undefined
}

/** The elements of a text that consists of nothing else. */
export function elementsOf(text: string): Element[] | undefined {
  const elements: Element[] = []
  for (let next = elementAt(text); next; next = elementAt(text, next.end)) elements.push(next)
  return elements.length > 0 && text.slice(elements.at(-1)?.end).trim() === '' ? elements : undefined
}

const THINKING_TAG = /<(\/?)(?:think|thinking|scratchpad|reasoning)>/g

/**
 * Cuts a model's text where its reasoning begins and ends, since open models are often served with that left in,
 * between tags. The opening tag may have been part of the prompt.
 */
export function splitAtThinking(text: string): { readonly text: string; readonly isThinking: boolean }[] {
  const parts: { text: string; isThinking: boolean }[] = []
  let from = 0
  let isThinking = false
  for (const { 0: tag, 1: closes, index } of text.includes('<') ? matchesOf(THINKING_TAG, text) : []) {
    const end = closes ? index + tag.length : index
    if (end > from) parts.push({ text: text.slice(from, end), isThinking: isThinking || closes === '/' })
    from = end
    isThinking = !closes
  }
  return from < text.length || parts.length === 0 ? [...parts, { text: text.slice(from), isThinking }] : parts
}

export function withoutThinking(text: string): string {
  return mapDefined(splitAtThinking(text), (part) => (part.isThinking ? undefined : part.text)).join('\n')
}
