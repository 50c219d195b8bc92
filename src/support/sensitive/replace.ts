import type { SensitiveValue } from './find.ts'

const NUMBER = /^-?\d[\d.eE+-]*$/
const BEFORE_A_JSON_VALUE = /(?:"\s*:|[[,])\s*$/
const AFTER_A_JSON_VALUE = /^\s*[,\]}]/
const CONTEXT = 200

/** Puts something else in the place of each value. JSON stays valid at any depth: a number becomes a string. */
export function replaceValues(
  text: string,
  values: readonly SensitiveValue[],
  replacementFor: (value: SensitiveValue) => string,
): string {
  let result = ''
  let from = 0
  const quoteAt = quoteTracker(text)
  for (const value of values) {
    const { start, end } = value
    const isJsonNumber =
      NUMBER.test(value.value) &&
      BEFORE_A_JSON_VALUE.test(text.slice(Math.max(0, start - CONTEXT), start).replace(/\\+[nrt]/g, ' ')) &&
      AFTER_A_JSON_VALUE.test(text.slice(end, end + CONTEXT).replace(/\\+[nrt]/g, ' '))
    const quote = isJsonNumber ? quoteAt(start) : ''
    result += text.slice(from, start) + quote + replacementFor(value) + quote
    from = end
  }
  return result + text.slice(from)
}

/** Tells, for places in rising order, how a quote is written there: with more backslashes inside each open string. */
function quoteTracker(text: string): (at: number) => string {
  let opening = 1
  let backslashes = 0
  let position = 0
  return (at) => {
    for (; position < at; position++) {
      const width = (backslashes + 1) & -(backslashes + 1)
      if (text[position] === '"' && width <= opening) opening = width === opening ? 2 * opening : width
      backslashes = text[position] === '\\' ? backslashes + 1 : 0
    }
    return `${'\\'.repeat(opening - 1)}"`
  }
}
