// The one place where a file's bytes become text. It is UTF-8 unless a byte-order mark says otherwise.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'

/** Its message names the cause and the fix. */
export class EncodingError extends Error {
  override name = 'EncodingError'
}

export const charsetOf = (head: Uint8Array): string => getBOMEncoding(head) ?? 'utf-8'

/** Decodes a text in pieces, of which `head` is the first. Throws `EncodingError`. */
export function textDecoderFor(head: Uint8Array): (piece: Uint8Array, isLast: boolean) => string {
  const decoder = new TextDecoder(charsetOf(head), { fatal: true })
  return (piece, isLast) => {
    let text: string
    try {
      text = decoder.decode(piece, { stream: !isLast })
    } catch {
      throw new EncodingError(`it is not valid ${decoder.encoding.toUpperCase()}. Save it as UTF-8`)
    }
    if (!text.includes('\0')) return text
    throw new EncodingError('it holds zero bytes, as UTF-16 without a byte-order mark does. Save it as UTF-8')
  }
}

/** With `mayBeCut`, half a character at the end is left out. Throws `EncodingError`. */
export function decodeText(bytes: Uint8Array, mayBeCut = false): string {
  return textDecoderFor(bytes)(bytes, !mayBeCut)
}
