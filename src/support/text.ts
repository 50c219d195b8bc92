const ODD_SPACE = /\s{2,}|[^\S ]/g

/** On one line, with single spaces. */
export function squeeze(text: string): string {
  return replaceIfFound(text, ODD_SPACE, ' ').trim()
}

/** One line of at most `length` characters, for messages and evidence. */
export function excerpt(text: string, length = 200): string {
  const head = text.slice(0, length * 4)
  const line = squeeze(head)
  const isWhole = line.length <= length && head.length === text.length
  return isWhole ? line.toWellFormed() : `${line.slice(0, length - 1).toWellFormed()}…`
}

/** Unicode classes and normalising are many times slower than their ASCII forms. */
export function isAscii(text: string): boolean {
  return !/[^\0-\x7f]/.test(text)
}

/** A copy, because a slice keeps the whole of its parent in memory. */
export function detached(slice: string): string {
  return ` ${slice}`.slice(1)
}

/** Gives the string that it gave last for an equal one, so that what many spans in a row say is held once. */
export function createInterner(): (text: string) => string {
  let last = ''
  return (text) => {
    if (text !== last) last = text
    return last
  }
}

/** As `replace` with a global pattern, which costs several times what a search does even where nothing matches. */
export function replaceIfFound(text: string, pattern: RegExp, by: string | ((match: string) => string)): string {
  pattern.lastIndex = 0
  return pattern.test(text) ? text.replace(pattern, by as string) : text
}

/** As `matchAll`, which copies the pattern at every call. The pattern must be global, and never match nothing. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match)
  return matches
}

const FIRST_GROUPED = 1000
const counts = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 })

export function formatCount(count: number): string {
  return Number.isInteger(count) && count > 0 && count < FIRST_GROUPED ? String(count) : counts.format(count)
}

/** Cents, or two significant digits below a cent, so that a small cost never reads as zero. */
export function formatUsd(usd: number): string {
  if (usd === 0 || usd >= 0.01) return `$${usd.toFixed(2)}`
  return `$${usd.toLocaleString('en-US', { maximumSignificantDigits: 2 })}`
}

/** "a, b and c" */
export function listOf(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items.join('')
}

/** In percent, without the sign. */
export function formatShare(share: number): string {
  return (100 * share).toLocaleString(
    'en-US',
    share < 0.1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 },
  )
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`
}
