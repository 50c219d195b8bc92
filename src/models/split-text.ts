/** Pieces of at most `maxLength`, cut before a space where there is one in reach, and never inside a character. */
export function* splitText(text: string, maxLength: number): Iterable<string> {
  let start = 0
  while (text.length - start > maxLength) {
    const piece = text.slice(start, start + maxLength)
    const space = piece.lastIndexOf(' ')
    const wholeLength = /[\ud800-\udbff]/.test(piece.slice(-1)) ? maxLength - 1 : maxLength
    const length = space > maxLength / 2 ? space : wholeLength
    yield piece.slice(0, length)
    start += length
  }
  yield text.slice(start)
}
