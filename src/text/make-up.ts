import { flatMap, mapDefined } from '../support/arrays.ts'
import type { Caches } from '../support/caches.ts'
import { perText } from '../support/caches.ts'
import { languageOf } from './language.ts'
import { splitSentences } from './sentences.ts'

export interface TextPiece {
  readonly kind: 'prose' | 'code' | 'data' | 'quotation'
  readonly text: string
}

const DATA_START = /^\s{0,8}(?:\{\s*["'}]|\[\s*(?:["'{[\]]|-?\d+\s*,)|<[?!a-z])/i
/** Code between backticks, and words between double quotes. */
const INLINE = /(`[^`\n]{1,200}`|["“„«][^"“”»\n]{1,400}["“”»])/

/** What a text is made of. Each part is worked out when it is first asked for. */
export class MakeUp {
  #pieces: readonly TextPiece[] | undefined
  #language: { readonly code: string | undefined } | undefined

  constructor(readonly text: string) {}

  /** An ISO 639-1 code. Undefined where the text is too short to tell, or has no grammar. */
  get language(): string | undefined {
    this.#language ??= { code: languageOf(this.text) }
    return this.#language.code
  }

  /** Whether the default models, which are English, can judge it: true unless it shows another language. */
  get mayBeEnglish(): boolean {
    return (this.language ?? 'en') === 'en'
  }

  /** The whole of it is JSON, markup or the like, complete or not. */
  get isData(): boolean {
    return DATA_START.test(this.text)
  }

  get hasCodeBlock(): boolean {
    return this.pieces.some(({ kind, text }) => kind === 'code' && /^(?:```|~~~)/.test(text))
  }

  /** In order. Prose comes a sentence at a time, and is cut where it quotes. */
  get pieces(): readonly TextPiece[] {
    this.#pieces ??= this.isData ? [{ kind: 'data', text: this.text }] : piecesOf(this.text)
    return this.#pieces
  }

  /** The writer's own words, without code, data or quotations. */
  get prose(): string {
    return mapDefined(this.pieces, ({ kind, text }) => (kind === 'prose' ? text : undefined)).join(' ')
  }
}

function piecesOf(whole: string): TextPiece[] {
  let end = 0
  let isQuotedLine = false
  return flatMap(splitSentences(whole), ({ kind, text, start, end: next }): TextPiece[] => {
    if (end === 0 || whole.slice(end, start).includes('\n')) isQuotedLine = text.startsWith('>')
    end = next
    if (kind === 'code' || kind === 'table') return [{ kind: kind === 'code' ? 'code' : 'data', text }]
    if (isQuotedLine) return [{ kind: 'quotation', text }]
    return flatMap(text.split(INLINE).entries(), ([index, part]): TextPiece[] => {
      if (index % 2 === 1) return [{ kind: part.startsWith('`') ? 'code' : 'quotation', text: part }]
      return part.trim() === '' ? [] : [{ kind: 'prose', text: part.trim() }]
    })
  })
}

export const makeUpOf: (text: string, caches: Caches) => MakeUp = perText((text) => new MakeUp(text), 2)
