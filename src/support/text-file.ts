import { readFileSync } from 'node:fs'
import { decodeText } from './decode-text.ts'
import { fileFaultOf, UserError } from './errors.ts'

/** A small text file, with its line ends as `\n`. Throws `UserError`. */
export function readTextFile(path: string): string {
  try {
    return decodeText(readFileSync(path)).replace(/\r\n?/g, '\n')
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${fileFaultOf(error)}.`)
  }
}

/** Empties the lines of a Markdown code fence, which comes along when text is copied from a web page. */
export function withoutCodeFence(text: string): string {
  return text.replace(/^```\w* *$/gm, '')
}
