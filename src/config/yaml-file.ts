import { dirname, resolve } from 'node:path'
import { parseAllDocuments, type ScalarTag } from 'yaml'
import { messageOf, UserError } from '../support/errors.ts'
import { readTextFile, withoutCodeFence } from '../support/text-file.ts'

/** Reads YAML or JSON. A value written as `!include FILE` is that file's content: YAML, JSON or JSON lines. */
export function readYamlFile(path: string, including: readonly string[] = []): unknown {
  if (including.includes(resolve(path))) throw new UserError(`${path} includes itself.`)
  const text = readTextFile(path)
  if (/\.(?:jsonl|ndjson)$/i.test(path)) return readJsonLines(path, text)
  if (/\.json$/i.test(path) && /^\s*\/[/*]/m.test(text))
    throw new UserError(`${path}: JSON has no comments. Remove the lines that begin with // or /*.`)
  const include: ScalarTag = {
    tag: '!include',
    resolve: (name) => readYamlFile(resolve(dirname(path), name), [...including, resolve(path)]),
  }
  const documents = parseAllDocuments(asTyped(text), { customTags: [include], merge: true })
  for (const document of documents) {
    const [fault] = [...document.errors, ...document.warnings]
    // The parser goes on to quote the line, which may hold a password.
    if (fault) throw new UserError(`${path}: ${fault.message.split('\n')[0]?.replace(/:$/, '')}.`)
  }
  try {
    const values = documents.map((document) => document.toJS()).filter((value) => value !== null)
    if (values.length > 1) throw new Error('it holds several YAML documents; remove the "---" between them')
    return values[0]
  } catch (error) {
    throw new UserError(`${path}: ${messageOf(error)}.`)
  }
}

/** Undoes what copying from a web page adds: a code fence, and no-break spaces where YAML needs plain ones. */
export function asTyped(text: string): string {
  return withoutCodeFence(text).replace(/^[ \u00a0-]*(?:[\w.-]+:\u00a0)?/gm, (start) => start.replaceAll('\u00a0', ' '))
}

function readJsonLines(path: string, text: string): unknown[] {
  return text.split('\n').flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : [JSON.parse(line)]
    } catch (error) {
      throw new UserError(`${path}, line ${index + 1}: ${messageOf(error)}.`)
    }
  })
}
