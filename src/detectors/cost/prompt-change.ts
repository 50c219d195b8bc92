import type { Message, ModelOperation } from '../../dialects/operation.ts'
import { excerpt } from '../../support/text.ts'

/** The first place at which a prompt differs from the one before. A provider's cache is of no use past it. */
export interface PromptChange {
  /** "line 1 of the system prompt" */
  readonly place: string
  readonly part: 'tools' | 'system' | 'history'
  readonly before: string
  readonly after: string
}

export interface PromptDifference {
  /** Undefined where the prompt only grew. */
  readonly change: PromptChange | undefined
  /** At most about this many tokens of the earlier prompt are nowhere in the later. */
  readonly goneTokens: number
}

interface Section {
  readonly name: string
  readonly part: PromptChange['part']
  /** Equal for equal sections. */
  readonly key: string
  readonly source: string | Message
}

/** Less than English takes, and what Chinese does. */
const BYTES_IN_A_TOKEN = 3
const LEAD_LENGTH = 30
const QUOTED_LENGTH = 100
/** Tool definitions are one line. */
const PIECE_END = /\n|(?<=[.}。],?) ?(?=[{\p{Lu}\p{sc=Han}])/u

/** In the order in which providers put them before the model. */
function sectionsOf({ toolDefinitions = '', instructions = '', input = [] }: ModelOperation): Section[] {
  return [
    { name: 'the tool definitions', part: 'tools', key: toolDefinitions, source: toolDefinitions },
    { name: 'the system prompt', part: 'system', key: instructions, source: instructions },
    ...input.map((message, index): Section => {
      const isPrompt = index === 0 && message.role === 'system'
      const name = isPrompt ? 'the system prompt' : `message ${index + 1} (${message.role})`
      return { name, part: isPrompt ? 'system' : 'history', key: message.hash, source: message }
    }),
  ]
}

function textIn({ source }: Section): string {
  if (typeof source === 'string') return source
  const texts = source.parts.map((part) => {
    if (part.type === 'tool_call') return `${part.name} ${part.arguments ?? ''}`
    if (part.type === 'tool_result') return part.result ?? ''
    return part.type === 'media' ? `[${part.modality} ${part.digest ?? ''}]` : part.text
  })
  return texts.join('\n')
}

const tokensIn = (text: string): number => Buffer.byteLength(text) / BYTES_IN_A_TOKEN

export function differenceBetween(earlier: ModelOperation, later: ModelOperation): PromptDifference {
  const [before, after] = [sectionsOf(earlier), sectionsOf(later)]
  const index = before.findIndex(({ key }, at) => key !== after[at]?.key)
  const changed = before[index]
  if (!changed) return { change: undefined, goneTokens: 0 }
  const [keysBefore, keysAfter] = [before, after].map((sections) => new Set(sections.map(({ key }) => key)))
  const gone = before.filter(({ key }) => !keysAfter?.has(key))
  const kept = new Set(
    after.flatMap((section) => (keysBefore?.has(section.key) ? [] : textIn(section).split(PIECE_END))),
  )
  let goneTokens = 0
  const successor = after[index] ? textIn(after[index]) : ''
  for (const section of gone) {
    const text = textIn(section)
    const inPieces = text.split(PIECE_END).reduce((sum, piece) => sum + (kept.has(piece) ? 0 : tokensIn(piece)), 0)
    goneTokens += section === changed ? Math.min(inPieces, tokensIn(replacedIn(text, successor))) : inPieces
  }
  // A file or an image may be all of the tokens that the text does not account for.
  if (gone.some(({ source }) => typeof source !== 'string' && source.parts.some(({ type }) => type === 'media'))) {
    const seen = before.reduce((sum, section) => sum + tokensIn(textIn(section)), 0)
    goneTokens += Math.max(0, (earlier.usage?.inputTokens ?? 0) - seen)
  }
  return { change: changeIn(changed, successor), goneTokens }
}

function sharedStart(a: string, b: string): number {
  let at = 0
  while (at < a.length && a[at] === b[at]) at++
  return at
}

/** From the first character that differs to the last. */
function replacedIn(before: string, after: string): string {
  let kept = 0
  while (kept < before.length && before.at(-1 - kept) === after.at(-1 - kept)) kept++
  return before.slice(sharedStart(before, after), before.length - kept)
}

function changeIn(section: Section, after: string): PromptChange {
  const before = textIn(section)
  const at = sharedStart(before, after)
  const head = before.slice(0, at)
  const lineStart = head.lastIndexOf('\n') + 1
  const from = Math.max(lineStart, at - LEAD_LENGTH)
  const quote = (text: string): string =>
    (from > lineStart ? '…' : '') +
    excerpt(text.slice(from, from + 4 * QUOTED_LENGTH).split('\n', 1)[0] ?? '', QUOTED_LENGTH)
  const place = section.part === 'tools' ? section.name : `line ${head.split('\n').length} of ${section.name}`
  return { place, part: section.part, before: quote(before), after: quote(after) }
}
