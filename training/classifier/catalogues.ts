import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** The longer translations in a folder of gettext catalogues. */
export function messagesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => !name.startsWith('iso')) : []
  return names.sort().flatMap((name) => {
    const file = readFileSync(join(folder, name))
    const [count, table] = [file.readUInt32LE(8), file.readUInt32LE(16)]
    return Array.from({ length: count - 1 }, (_, index) => {
      const [length, start] = [file.readUInt32LE(table + 8 * index + 8), file.readUInt32LE(table + 8 * index + 12)]
      return length < 60 || length > 400 ? '' : file.toString('utf8', start, start + length)
    }).filter((message) => message !== '' && !message.includes('\ufffd'))
  })
}
