const MAX_NAME_LENGTH = 128

/** The lower-case words of `readFile`, `read_file` or `fs.read-file`. */
export function wordsOfName(name: string): string[] {
  const spaced = name.slice(0, MAX_NAME_LENGTH).replace(/([a-z\d])([A-Z])/g, '$1 $2')
  return spaced.toLowerCase().match(/[\p{L}\d]+/gu) ?? []
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/))
}

export function squeeze(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim()
}
