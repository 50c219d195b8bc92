import { fieldStart, nextToken, UNCLOSED, valueEnd } from '../../support/json/scan.ts'

/** Where a request holds its history. */
export const LIST_FIELDS = ['messages', 'contents', 'input']

export interface MessageList {
  /** Of what stands between its brackets. */
  readonly start: number
  readonly end: number
  /** All of that, in order: the messages, and the commas and spaces around them. */
  readonly pieces: readonly string[]
}

/** The whole list of objects that a JSON text is, or holds in one of `fields`. */
export function messageListIn(json: string, fields: readonly string[]): MessageList | undefined {
  const opening = json.startsWith('[') ? 0 : fieldStart(json, 0, fields)
  if (opening === undefined || json[opening] !== '[') return undefined
  const pieces: string[] = []
  for (let end = opening + 1; ; ) {
    const at = nextToken(json, end)
    pieces.push(json.slice(end, at))
    if (json[at] === ']') return { start: opening + 1, end: at, pieces }
    end = json[at] === '{' ? valueEnd(json, at) : UNCLOSED
    if (end === UNCLOSED) return undefined
    pieces.push(json.slice(at, end))
  }
}
