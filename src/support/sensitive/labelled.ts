// Finds values by the name that they stand under, in JSON, YAML, XML, headers, queries, commands and code.
import type { Stretch, Unescaped } from './unescaped.ts'
import { BARE, matchAt, readBlock, readValue, type Value } from './values.ts'

export interface Labels {
  /** Global. It matches the end of every name that may count. */
  readonly endings: RegExp
  counts(name: string): boolean
}

interface Label {
  readonly source: Unescaped
  readonly name: string
  /** The text just before the name. */
  readonly before: string
  readonly end: number
}

const LONGEST_NAME = 100
const CONTEXT = 64
const LONGEST_ELEMENT = 4096
const SHORTEST_BARE = 4
const NAME_CHARACTER = /[\w.-]/
const ASSIGNS = /(["']\]?)?([ \t]{0,40}(?:=>|:=|:(?!:)|=(?!=))[ \t]{0,40})/y
const STARTS_A_LINE = /(?:^|[\r\n"])([ \t]*(?:[-<>] )?)$/
const STARTS_A_BLOCK = /(?:[|>][+-]?)?(?=\r?\n)/y
const STARTS_A_LIST = /(?=\r?\n *- )/y
const SCHEME = /(?:Bearer|Basic|Token|Digest|Bot|ApiKey) /iy
const HEADER = /(?:authorization|cookie)$/i
const PASSWORD = /(?:pass\w*|pwd)$/i
/** After these, as in "unexpected token: end", a plain word is prose. */
const ALSO_IN_PROSE = /^(?:token|credentials?|authorization|cookies?)$/i

/** `name = value`, in all its spellings. */
function assigned({ source, name, before, end }: Label): Value | undefined {
  const { text } = source
  const [written, closingQuote, sign = ''] = matchAt(ASSIGNS, text, end) ?? []
  if (written === undefined) return undefined
  const at = end + written.length
  const indent = STARTS_A_LINE.exec(before)?.[1]?.length
  if (closingQuote) return readValue(source, at + (matchAt(/\s*/y, text, at)?.[0].length ?? 0), BARE.inJson)
  const block = sign.includes(':') && matchAt(indent === undefined ? STARTS_A_LIST : STARTS_A_BLOCK, text, at)
  if (block) return readBlock(source, at + block[0].length, indent ?? 0)
  const takesLine = HEADER.test(name) || (PASSWORD.test(name) && indent !== undefined && sign !== '=')
  const inConnectionString = sign === '=' && before.endsWith(';')
  const isInQuery = /[?&]$/.test(before)
  const value = readValue(
    source,
    at,
    inConnectionString ? BARE.toSemicolon : takesLine && !isInQuery ? BARE.line : BARE.word,
  )
  const [leaf] = value.leaves
  if (leaf?.start !== at) return value
  const bare = text.slice(at, leaf.end)
  const isProse = sign.endsWith(': ') && ALSO_IN_PROSE.test(name) && /^[A-Z]?[a-z ]+$/.test(bare)
  return bare.length < SHORTEST_BARE || isProse ? undefined : value
}

/** `--name value`, also as two items of a list. */
function flagged({ source, name, end }: Label): Value | undefined {
  const gap = name.startsWith('-') && matchAt(/ +(?=[^-\s])|["'], ?(?=["'][^-])/y, source.text, end)
  return gap ? readValue(source, end + gap[0].length, BARE.word) : undefined
}

/** `<name>value</name>`, and the texts of the elements inside it. */
function tagged({ source, name, before, end }: Label): Value | undefined {
  const { text } = source
  const rest = /<(?:\w+:)?$/.test(before) && matchAt(/(?:\s[^<>]{0,200})?(?<!\/)>/y, text, end)
  if (!rest) return undefined
  const start = end + rest[0].length
  const ahead = text.slice(start, start + LONGEST_ELEMENT)
  const closing = ahead.indexOf(`${name}>`)
  // Without a closing tag it is a slot in a usage line, unless the text was cut off here.
  const isCutOff = start + ahead.length === text.length && /^[^\s<"]+$/.test(ahead)
  if (!isCutOff && !/<\/(?:\w+:)?$/.test(ahead.slice(Math.max(0, closing - CONTEXT), Math.max(0, closing))))
    return undefined
  const inside = isCutOff ? ahead : ahead.slice(0, ahead.lastIndexOf('<', closing))
  // It holds JSON, or the two tags stand in different strings of JSON.
  if (/"\s*[,:}\]]/.test(inside)) return readValue(source, start)
  const texts = inside.matchAll(/<!\[CDATA\[([^"]*?)\]\]>|<[^<>]*>|([^\s<"](?:[^<"]*[^\s<"])?)/dg)
  const leaves = [...texts].flatMap(({ indices }) => {
    const place = indices?.[1] ?? indices?.[2]
    return place ? { start: start + place[0], end: start + place[1] } : []
  })
  return { leaves, end: start + inside.length }
}

/** The name is itself a value: `name: NAME, value: …`, or the first of a pair. */
function paired({ source, before, end }: Label): Value | undefined {
  const { text } = source
  const gap =
    (/\b(?:name|key)["']?\s*[:=]\s*["']?$/i.test(before) &&
      matchAt(/["']?[\s,]{1,40}["']?value["']? ?[:=] ?/iy, text, end)) ||
    (/(?:\(|[[\]],?\s*\[)b?["']$/.test(before) && matchAt(/["'], ?(?=b?(["'])[^"']{1,4096}\1[)\]])/y, text, end))
  return gap ? readValue(source, end + gap[0].length, BARE.word) : undefined
}

/** "The password is …", where what follows is quoted or has a digit, and so is no more of the sentence. */
function stated({ source, end }: Label): Value | undefined {
  const gap = matchAt(/ is:? (?=["'`]|(?=\S{6})[^\s"]{0,40}\d)/y, source.text, end)
  return gap ? readValue(source, end + gap[0].length, BARE.word) : undefined
}

const FORMS = [tagged, assigned, flagged, paired, stated]

/** Programs whose short flag takes a password. */
const PASSWORD_FLAG =
  /\bcurl [^\n]{0,400}?(?<= )(?:-u ?|--user[ =])|\b(?:mysql\w{0,8}|mariadb) (?:[^\n]{0,200}? )??-p|\b(?:sshpass|docker login) (?:[^\n]{0,200}? )??-p ?/g

export function passwordsInCommands(source: Unescaped): Stretch[] {
  const found: Stretch[] = []
  for (let end = 0; matchAt(PASSWORD_FLAG, source.text, end); ) {
    const value = readValue(source, PASSWORD_FLAG.lastIndex, BARE.word)
    for (const leaf of value.leaves) found.push(leaf)
    end = value.end
  }
  return found
}

export function labelledValues(source: Unescaped, { endings, counts }: Labels): Stretch[] {
  const { text } = source
  const found: Stretch[] = []
  for (let match = matchAt(endings, text, 0); match; match = endings.exec(text)) {
    const end = endings.lastIndex
    let start = match.index
    while (start > end - LONGEST_NAME && NAME_CHARACTER.test(text.charAt(start - 1))) start--
    const name = text.slice(start, end)
    if (!counts(name)) continue
    const label = { source, name, before: text.slice(Math.max(0, start - CONTEXT), start), end }
    for (const form of FORMS) {
      const value = form(label)
      if (!value) continue
      for (const leaf of value.leaves)
        found.push({ start: leaf.start + (matchAt(SCHEME, text, leaf.start)?.[0].length ?? 0), end: leaf.end })
      endings.lastIndex = Math.max(end, value.end)
      break
    }
  }
  return found.filter(({ start, end }) => start < end)
}
