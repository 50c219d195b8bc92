/** A piece of a text, without white space at either end: `text` is `source.slice(start, end)`. */
export interface Segment {
  readonly text: string
  readonly start: number
  readonly end: number
  /** `list`: a sentence of a list item, without its bullet or number. `table`: one row. `code`: one fenced block. */
  readonly kind: 'prose' | 'list' | 'heading' | 'table' | 'code'
}

type Range = Omit<Segment, 'text'>

const DEFAULT_SENTENCE_LENGTH = 600
const DEFAULT_PARAGRAPH_LENGTH = 400
/** A line at least this long that ends with no stop, before one that starts in lower case, was wrapped. */
const WRAPPED_LINE_LENGTH = 50
/** Only this much of a line's start, or of what stands before a full stop, decides what it is. */
const LOOK_AROUND = 24
const SPACE = 0x20
const LAST_ASCII = 0x7f

const FENCE = /^(?:`{3,}|~{3,})/
const HEADING = /^#{1,6}\s+/
const LIST_MARKER = /^(?:[-*+•‣◦]|\(?\d{1,3}[.)]|\(?[a-z]\))\s+/
const STOPS = '.!?…؟।'
const CJK_STOPS = '。！？'
const CLOSERS = '"\')]}*_”’»」』）'
const MAY_END_WITHIN = new RegExp(`[${STOPS}]\\S{0,3}\\s|[${CJK_STOPS}]`)
const IS_STOP = tableOf(STOPS + CJK_STOPS)
const IS_STOP_OR_CLOSER = tableOf(STOPS + CJK_STOPS + CLOSERS)
/** It looks back from the end, so that it is not tried at every place. */
const LAST_WORD = /$(?<=(?:^|[^\p{L}\p{N}.'’])([\p{L}.]+))/u
const INITIALS = /^(?:\p{Lu}|(?:\p{L}{1,2}\.)+\p{L})$/u
const NEVER_LAST = new Set(
  'mr mrs ms dr prof st mt sr jr gen gov sen rep rev lt col sgt capt vs cf approx bzw ca sra mme'.split(' '),
)
const BEFORE_A_NUMBER = new Set(
  'no nos nr fig eq vol p pp art sec ch est jan feb mar apr jun jul aug sep sept oct nov dec'.split(' '),
)
const BEFORE_LOWER_CASE = new Set('etc inc ltd co corp al dept ave blvd rd oz lb lbs ft in min hr hrs'.split(' '))
const OPENS_A_SENTENCE = /^(?:The|This|That|These|It|He|She|They|We|I|You|There|But|So|Then|However|If|Wait)\b/

/**
 * Splits a text into sentences, in linear time. Decimals, abbreviations and initials end none; a line break does,
 * unless the line was wrapped. Anything but code that is longer than `maxLength` is cut, at a space if it has one.
 */
export function splitSentences(text: string, maxLength = DEFAULT_SENTENCE_LENGTH): Segment[] {
  const segments: Segment[] = []
  const add = (from: number, to: number, kind: Range['kind']): void => {
    const { start, end } = trimmed(text, { start: from, end: to, kind })
    if (end > start) segments.push({ text: text.slice(start, end), start, end, kind })
  }
  for (const block of blocksOf(text)) {
    const { kind } = block
    const isProse = kind === 'prose' || kind === 'list'
    let { start } = block
    for (const end of isProse ? sentenceEndsOf(text, block) : [block.end]) {
      const isCut = kind !== 'code' && end - start > maxLength
      for (const cut of isCut ? cutsOf(text, { start, end, kind }, maxLength) : []) {
        add(start, cut, kind)
        start = cut
      }
      add(start, end, kind)
      start = end
    }
  }
  return segments
}

/** Visits the sentences of each line by itself, without list markers. The same line gives the same, wherever it stands. */
export function forEachLineSentence(text: string, visit: (sentence: string) => void): void {
  for (const untrimmed of text.split('\n')) {
    const line = untrimmed.trim()
    let start = LIST_MARKER.exec(line)?.[0].length ?? 0
    const ends = MAY_END_WITHIN.test(line)
      ? sentenceEndsOf(line, { start, end: line.length, kind: 'prose' })
      : undefined
    for (const end of ends ?? [line.length]) {
      if (end > start) visit(start === 0 && !ends ? line : line.slice(start, end).trim())
      start = end
    }
  }
}

/** Where the sentence that goes on at `from` ends, or `limit` if that is sooner. Line breaks end none. */
export function sentenceEndAfter(text: string, from: number, limit: number): number {
  return sentenceEndsOf(text, { start: from, end: limit, kind: 'prose' }, 1)[0] ?? limit
}

/** Where the sentence that goes on at `at` began, or `limit` if that is later. Line breaks begin none. */
export function sentenceStartBefore(text: string, at: number, limit: number): number {
  return sentenceEndsOf(text, { start: limit, end: at, kind: 'prose' }).at(-2) ?? limit
}

/** Joins neighbouring sentences of one kind, up to `maxLength` characters and never across a blank line. */
export function splitParagraphs(text: string, maxLength = DEFAULT_PARAGRAPH_LENGTH): Segment[] {
  const ranges: Range[] = []
  for (const next of splitSentences(text, maxLength)) {
    const last = ranges.at(-1)
    const fits = last?.kind === next.kind && next.kind !== 'code' && next.end - last.start <= maxLength
    if (fits && text.slice(last.end, next.start).split('\n').length <= 2) {
      ranges[ranges.length - 1] = { ...last, end: next.end }
    } else ranges.push(next)
  }
  return ranges.map(({ start, end, kind }) => ({ text: text.slice(start, end), start, end, kind }))
}

function blocksOf(text: string): Range[] {
  const blocks: Range[] = []
  let open: Range | undefined
  let fence: string | undefined
  for (let start = 0; start < text.length; ) {
    const lineBreak = text.indexOf('\n', start)
    const end = lineBreak < 0 ? text.length : lineBreak
    const line = trimmed(text, { start, end, kind: 'prose' })
    const content = text.slice(line.start, line.end)
    start = end + 1
    if (open && (fence !== undefined || continuesWrappedLine(text, open, line))) {
      open = { start: open.start, end: line.end, kind: open.kind }
      if (fence !== undefined && content.startsWith(fence)) fence = undefined
      continue
    }
    if (open) blocks.push(open)
    const mark = FENCE.exec(content)?.[0]
    fence = mark !== undefined && !content.includes(mark, mark.length) ? mark : undefined
    open = mark === undefined ? classified(content, line) : { start: line.start, end: line.end, kind: 'code' }
  }
  if (open) blocks.push(open)
  return blocks
}

function classified(content: string, line: Range): Range {
  const head = content.slice(0, LOOK_AROUND)
  const heading = HEADING.exec(head)
  if (heading) return { start: line.start + heading[0].length, end: line.end, kind: 'heading' }
  const marker = LIST_MARKER.exec(head)
  if (marker) return { start: line.start + marker[0].length, end: line.end, kind: 'list' }
  const hasCells = content.includes('|') || content.includes('\t')
  const isRow = content.startsWith('|') || (hasCells && content.split(/ \| |\t/, 3).length === 3)
  return isRow ? { start: line.start, end: line.end, kind: 'table' } : line
}

function continuesWrappedLine(text: string, open: Range, line: Range): boolean {
  if (open.kind !== 'prose' && open.kind !== 'list') return false
  if (open.end - open.start < WRAPPED_LINE_LENGTH || !/[\p{L},]/u.test(text.charAt(open.end - 1))) return false
  const head = text.slice(line.start, Math.min(line.end, line.start + LOOK_AROUND))
  const isField = /^\w+:/.test(head)
  return /^(?:\p{Ll}|\d\d?(?:st|nd|rd|th)\b)/u.test(head) && !isField && !LIST_MARKER.test(head)
}

function sentenceEndsOf(text: string, block: Range, wanted = Number.POSITIVE_INFINITY): number[] {
  const ends: number[] = []
  let start = block.start
  for (let at = start; at < block.end && ends.length < wanted; at++) {
    if (!IS_STOP[text.charCodeAt(at)]) continue
    const stop = text.charAt(at)
    const isCjk = CJK_STOPS.includes(stop)
    let end = at + 1
    while (end < block.end && IS_STOP_OR_CLOSER[text.charCodeAt(end)]) end++
    if (isCjk || (isSpace(text, end) && !(stop === '.' && end === at + 1 && isAbbreviation(text, start, at)))) {
      ends.push(end)
      start = end
    }
    at = end - 1
  }
  ends.push(block.end)
  return ends
}

function isAbbreviation(text: string, sentenceStart: number, stop: number): boolean {
  const word = LAST_WORD.exec(text.slice(Math.max(sentenceStart, stop - LOOK_AROUND), stop))?.[1]
  if (word === undefined) return false
  const following = text.slice(stop + 1, stop + LOOK_AROUND).trimStart()
  const lower = word.toLowerCase()
  if (NEVER_LAST.has(lower)) return true
  if (BEFORE_A_NUMBER.has(lower) && /^\d/.test(following)) return true
  if (BEFORE_LOWER_CASE.has(lower)) return /^[\p{Ll}(]/u.test(following)
  return INITIALS.test(word) && !OPENS_A_SENTENCE.test(following)
}

function cutsOf(text: string, range: Range, maxLength: number): number[] {
  const cuts: number[] = []
  let { start } = trimmed(text, range)
  while (range.end - start > maxLength) {
    const space = text.slice(start, start + maxLength + 1).lastIndexOf(' ')
    let end = start + (space > maxLength / 2 ? space : maxLength)
    const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff
    if (splitsPair) end += end - start > 1 ? -1 : 1
    cuts.push(end)
    start = end
  }
  return cuts
}

function trimmed(text: string, range: Range): Range {
  let { start, end } = range
  while (start < end && isSpace(text, start)) start++
  while (end > start && isSpace(text, end - 1)) end--
  return { start, end, kind: range.kind }
}

function isSpace(text: string, at: number): boolean {
  if (at >= text.length) return false
  const code = text.charCodeAt(at)
  return code === SPACE || ((code < SPACE || code > LAST_ASCII) && /\s/.test(text.charAt(at)))
}

/** By character code, since every character of a text is tested. */
function tableOf(characters: string): Uint8Array {
  const table = new Uint8Array(0x10000)
  for (const character of characters) table[character.charCodeAt(0)] = 1
  return table
}
