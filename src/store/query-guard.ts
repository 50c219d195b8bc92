/**
 * ClickHouse's `readonly` setting stops changes to tables, but not a second statement, `INTO OUTFILE`, or functions
 * that read files and call other hosts. So a user's SQL is checked too, in the form that ClickHouse's own parser
 * prints: one statement, with no comments and one way to write each name and string.
 */
import { UserError } from '../support/errors.ts'

const STATEMENTS = new Set(['SELECT', 'WITH', '(', 'SHOW', 'DESCRIBE', 'EXPLAIN', 'EXISTS'])
/** Table functions that only compute. Every other one is refused, including those that later releases add. */
const PURE_TABLE_FUNCTIONS = new Set(['numbers', 'zeros', 'values', 'generate_series', 'generateseries', 'view'])
/** Refused wherever they stand, since `APPLY` and `arrayMap` take a function by its bare name. */
const OUTREACHING_FUNCTION =
  /^(?:file|catboostEvaluate|hasColumnInTable|generateSerialID|ai(?:Classify|Embed|Extract|Generate|Translate)|dict(?:Get\w*|Has|IsIn))$/i
/** Also a function on strings. As a table function it only parses its argument. */
const FORMAT_FUNCTION = 'format'
const TOKEN = /'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|\w+|--|\/[*/]|\S/gs
/** The parser prints none of these outside quotes, so one would mean that we and it read the text differently. */
const UNEXPECTED = new Set([';', '$', '"', "'", '`', '#', '--', '/*', '//', '{'])

function refuse(reason: string): never {
  throw new UserError(`The query was refused: ${reason}`)
}

/** Throws `UserError` unless the statement only reads tables. */
export function checkReadOnly(printedSql: string, tableFunctions: readonly string[]): void {
  const tokens = printedSql.match(TOKEN) ?? []
  if (!STATEMENTS.has(tokens[0] ?? '')) refuse('only SELECT, SHOW, DESCRIBE and EXPLAIN can run here.')
  const outreaching = new Set(tableFunctions.map((name) => name.toLowerCase()))
  for (const pure of [...PURE_TABLE_FUNCTIONS, FORMAT_FUNCTION]) outreaching.delete(pure)

  for (const [index, token] of tokens.entries()) {
    const next = tokens[index + 1]
    const name = token.replace(/^`|`$/g, '')
    if (UNEXPECTED.has(token)) refuse(`${token} is not allowed outside quotes.`)
    if (OUTREACHING_FUNCTION.test(name)) refuse(`"${name}" names a function that can reach files or the network.`)
    if (next === '(' && outreaching.has(name.toLowerCase())) refuse(`the table function ${name}() is not allowed.`)
    if (token === 'INTO') refuse('it cannot write anywhere. Redirect the output to keep it.')
    if (token === 'PARALLEL' && next === 'WITH') refuse('give one statement at a time.')
    if (token === 'FORMAT' && next !== '(') refuse('leave out FORMAT, and use --format.')
    if (token === 'SETTINGS' && tokens[0] !== 'SHOW') refuse('it cannot change settings.')
  }
}
