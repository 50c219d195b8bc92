import type { VNode } from 'preact'

const MAX_HIGHLIGHTS = 200
const NEEDLE_LENGTH = 400

/** Evidence is cut short, and has its white space folded. A short word must not match inside a longer one. */
function patternOf(needle: string): string {
  const literal = needle.slice(0, NEEDLE_LENGTH).replace(/^…|…$/g, '').trim()
  const escaped = literal.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\s+/g, '\\s+')
  return literal && `${/^\w/.test(literal) ? '\\b' : ''}${escaped}${/^\w{1,4}$/.test(literal) ? '\\b' : ''}`
}

/** A text with these parts of it marked. It stays text, whatever it holds. */
export function Highlighted({ text, needles }: { text: string; needles: readonly string[] }): VNode {
  const patterns = needles
    .map(patternOf)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
  const parts: (string | VNode)[] = []
  let at = 0
  for (const match of patterns.length > 0 ? text.matchAll(new RegExp(patterns.join('|'), 'gi')) : []) {
    if (parts.length >= 2 * MAX_HIGHLIGHTS) break
    parts.push(text.slice(at, match.index), <mark>{match[0]}</mark>)
    at = match.index + match[0].length
  }
  return <>{[...parts, text.slice(at)]}</>
}
