export const TYPED_FORMAT = 'JSONCompactEachRowWithNamesAndTypes'

const TIME = /^(?:Nullable\()?DateTime/
const LONG_INTEGER = /^(?:Nullable\()?U?Int64/

function restore(value: unknown, type: string): unknown {
  if (typeof value !== 'string') return value
  if (TIME.test(type) && !value.endsWith('Z')) return `${value.replace(' ', 'T')}Z`
  return LONG_INTEGER.test(type) ? Number(value) : value
}

/** Turns `TYPED_FORMAT`, under any settings, into the objects that `SESSION_SETTINGS` would have given. */
export async function* asObjects(result: AsyncIterable<string[]>): AsyncGenerator<string[]> {
  const header: string[][] = []
  for await (const lines of result) {
    header.push(...lines.splice(0, 2 - header.length).map((line) => JSON.parse(line)))
    const [names = [], types = []] = header
    yield lines.map((line) => {
      const values: unknown[] = JSON.parse(line)
      return JSON.stringify(Object.fromEntries(names.map((name, at) => [name, restore(values[at], types[at] ?? '')])))
    })
  }
}
