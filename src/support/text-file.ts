import { readFileSync } from 'node:fs'
import { messageOf, UserError } from './errors.ts'

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission to read it is denied',
  EISDIR: 'it is a folder',
}

/** A small text file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, or Windows-1252. */
export function readTextFile(path: string): string {
  let bytes: Buffer
  try {
    bytes = readFileSync(path)
  } catch (error) {
    const cause = FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)
    throw new UserError(`Cannot read ${path}: ${cause}.`)
  }
  return decode(bytes).replace(/\r\n?/g, '\n')
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0))
    return new TextDecoder('utf-16le').decode(bytes)
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder('utf-16be').decode(bytes)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    return new TextDecoder('windows-1252').decode(bytes)
  }
}
