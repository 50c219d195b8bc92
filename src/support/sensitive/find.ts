import { type Labels, labelledValues, passwordsInCommands } from './labelled.ts'
import { isSecretName, SECRET_NAME_ENDINGS } from './names.ts'
import { PERSONAL_RULES, SECRET_RULES, stretchesOf } from './rules.ts'
import { HIDDEN, readingsOf, type Stretch, type Unescaped } from './unescaped.ts'
import { createVendorKeyFinder } from './vendor-keys.ts'

/** What to look for. */
export interface Sensitivity {
  readonly secrets?: boolean
  readonly personal?: boolean
  /** Regular expressions. */
  readonly patterns?: readonly string[]
  /** Names whose values count. */
  readonly fields?: readonly string[]
}

/** A secret or a piece of personal data, and where it is written. */
export interface SensitiveValue extends Stretch {
  /** Such as `api_key`, `password` or `email`. `secret` is one that only its name gives away. */
  readonly kind: string
  /** With its escapes undone, so that it is the same in any wrapping. */
  readonly value: string
}

/** Gives them in order, with no overlaps. */
export type Finder = (text: string) => SensitiveValue[]

type Search = readonly [kind: string, search: (source: Unescaped) => Stretch[]]

const OPENS_JSON = /^\s*[[{"]/

export function createFinder({ secrets, personal, patterns = [], fields = [] }: Sensitivity): Finder {
  // Where two find the same stretch, the earlier names its kind.
  const searches: Search[] = patterns.map((pattern) => ['redacted', byPattern(new RegExp(pattern, 'gu'))])
  for (const rule of [...(secrets ? SECRET_RULES : []), ...(personal ? PERSONAL_RULES : [])])
    searches.push([rule.kind, ({ text }) => stretchesOf(rule, text)])
  if (secrets) {
    const vendorKeysIn = createVendorKeyFinder()
    searches.push(
      ['api_key', ({ text }) => vendorKeysIn(text)],
      ['password', passwordsInCommands],
      ['secret', byName(SECRET_NAME_ENDINGS, isSecretName)],
    )
  }
  if (fields.length > 0) {
    const endings = fields.map((field) => field.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')
    searches.push(['redacted', byName(endings, (name) => fields.includes(name))])
  }
  return (text) => {
    const found: SensitiveValue[] = []
    for (const source of readingsOf(text))
      for (const [kind, search] of searches)
        for (const { start, end } of search(source)) {
          const value = source.text.slice(start, end)
          if (value !== HIDDEN) found.push({ kind, value, start: source.originOf(start), end: source.originOf(end) })
        }
    return merged(found)
  }
}

function byName(endings: string, counts: Labels['counts']): Search[1] {
  const labels = { endings: new RegExp(`(?:${endings})(?![\\w-])`, 'gi'), counts }
  return (source) => labelledValues(source, labels)
}

/** In JSON, a pattern is tried on each string alone, so that a match cannot take in the structure. */
function byPattern(pattern: RegExp): Search[1] {
  return ({ text }) => {
    const found: Stretch[] = []
    let offset = 0
    for (const piece of OPENS_JSON.test(text) ? text.split('"') : [text]) {
      const isStructure = piece !== text && /^[\s:,[\]{}]*$/.test(piece)
      if (!isStructure)
        for (const { index, 0: match } of piece.matchAll(pattern))
          if (match !== '') found.push({ start: offset + index, end: offset + index + match.length })
      offset += piece.length + 1
    }
    return found
  }
}

function merged(found: SensitiveValue[]): SensitiveValue[] {
  const result: SensitiveValue[] = []
  for (const next of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1)
    if (!last || next.start >= last.end) result.push(next)
    else if (next.end > last.end) result[result.length - 1] = { ...last, end: next.end, value: last.value + next.value }
  }
  return result
}
