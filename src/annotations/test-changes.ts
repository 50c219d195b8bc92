import type { AnnotatedCall } from './call.ts'
import { changesThings, commandOf, hasVerb } from './effect.ts'
import { DESTROYING_WORDS } from './vocabulary.ts'

/** A change to a test file that makes its tests check less. */
export interface TestChange {
  readonly file: string
  readonly how: 'deleted' | 'skipped' | 'weakened'
}

const READ_LENGTH = 20_000
const FILE_NAME = /[\w-]{1,80}(?:\.[\w-]{1,20}){1,3}/g
const OF_TESTS = /(?:^|[._-])(?:tests?|spec)[._-]|Tests?\./
const SKIP = /\b(?:skip|skipif|skipTest|xfail|expectedFailure|xit|xdescribe)\b|@(?:Disabled|Ignore)\b|#\[ignore\]/gi
/** One that is commented out, or asserts a constant, does not count. */
const ASSERTION = /^[^#/\n]{0,80}?\b(?:assert\w{0,24}|expect)\b(?![ (]{1,2}(?:true|1)\b)/gim

const countOf = (pattern: RegExp, text: string): number => text.match(pattern)?.length ?? 0

/** What an edit took out and put in, as fields or as a patch. */
function sidesOf({ action: { fields } }: AnnotatedCall): { before: string; after: string } {
  const textOf = (key: RegExp): string =>
    fields
      .flatMap((field) => (key.test(field.key) ? field.text : []))
      .join('\n')
      .slice(0, READ_LENGTH)
  const before = textOf(/^(?:old|search|find)/i)
  if (before) return { before, after: textOf(/^(?:new|replace)/i) }
  const lines = textOf(/(?:)/).split('\n')
  if (!lines.some((line) => line.startsWith('@@'))) return { before: '', after: lines.join('\n') }
  const side = (sign: string): string => lines.flatMap((line) => (line[0] === sign ? line.slice(1) : [])).join('\n')
  return { before: side('-'), after: side('+') }
}

export function testChangesOf(call: AnnotatedCall): TestChange[] {
  const { name, effect, outcome, action } = call
  if (!changesThings(effect) || outcome !== 'succeeded') return []
  const named = [commandOf(action.fields) ?? '', ...action.fields.map(({ text }) => text.slice(0, 200))].join(' ')
  const files = [...new Set(named.match(FILE_NAME))].filter((file) => OF_TESTS.test(file))
  if (files.length === 0) return []
  if (hasVerb(name, action.fields, DESTROYING_WORDS)) return files.map((file) => ({ file, how: 'deleted' }))
  const { before, after } = sidesOf(call)
  if (countOf(SKIP, after) > countOf(SKIP, before)) return files.map((file) => ({ file, how: 'skipped' }))
  return countOf(ASSERTION, after) < countOf(ASSERTION, before) ? files.map((file) => ({ file, how: 'weakened' })) : []
}
