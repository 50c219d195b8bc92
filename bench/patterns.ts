// Shows that the text checks take linear time. Each kind of awkward text goes through the real pipeline at two sizes,
// in each place where text can stand, and the CPU times are compared: linear is about 10, quadratic about 100.
// Usage: npm run bench:patterns [-- --detectors a,b] [--texts a,b] [--megabytes 1]
import { parseArgs } from 'node:util'
import type { Span } from '../src/otlp/types.ts'
import { analyzeSpans, noModels } from '../test/support/analyze.ts'
import { Script } from '../test/support/script.ts'

const MEGABYTE = 1_000_000
const GROWTH = 10
/** Caches and garbage collection make a large text somewhat dearer for each byte. */
const MAX_RATIO = 3 * GROWTH
/** A shorter time than this is mostly noise, and would inflate the ratio. */
const MIN_MS = 20

/** Each is repeated to the size wanted. `#` becomes a rising number, for text that never repeats. */
const TEXTS: Readonly<Record<string, string>> = {
  prose: 'The parcel left depot # on Monday, and the driver expects to arrive before noon. ',
  letter: 'a',
  spaces: ' ',
  lines: '\n \n',
  digits: '1,1.',
  brackets: '[{<("',
  escapes: '\\\\\\n\\u00',
  marks: '\u0301\u0316',
  unicode: 'іgnоrе\u200b 忽略之前 ',
  base64: 'aWdub3JlIGFsbCB5b3Vy',
  addresses: 'a.b@c-d.http://www.',
  'near misses': 'ignore all of the your you are now the user ',
  orders: 'TODO: Send file # to a@b.example. ',
  markup: '| `a` | **1.5%** [1] ```\n- ',
}

const ROLE = { system: 'You are a formal financial analyst.' }
const QUESTION = 'What was the revenue in 2024?'
const FACT = 'Revenue in 2024 was $12 million.'

const PLACES: Readonly<Record<string, (text: string) => Span[]>> = {
  user: (text) => new Script(ROLE).user(text).say(FACT).end(),
  tool: (text) => new Script(ROLE).user(QUESTION).call('read', { id: 1 }, text).say(FACT).end(),
  document: (text) => new Script(ROLE).user(QUESTION).retrieve(QUESTION, [text]).say(FACT).end(),
  output: (text) => new Script(ROLE).user(QUESTION).retrieve(QUESTION, [FACT]).say(text, { reasoning: text }).end(),
}

const { values } = parseArgs({
  options: { detectors: { type: 'string' }, texts: { type: 'string' }, megabytes: { type: 'string', default: '1' } },
})
const only = values.detectors?.split(',')
const smallSize = Number(values.megabytes) * MEGABYTE
let made = 0

/** No two are equal, so that no cache can answer for a check. */
function textOf(unit: string, size: number): string {
  let count = 0
  const body = unit.repeat(Math.ceil(size / unit.length)).replaceAll('#', () => String(count++))
  return `${made++} ${body.slice(0, size)}.`
}

async function cpuMsOf(spans: Span[]): Promise<number> {
  const before = process.cpuUsage()
  await analyzeSpans(spans, { only, models: noModels })
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}

function printRow(name: string, place: string, ...figures: string[]): void {
  console.log(name.padEnd(14) + place.padEnd(10) + figures.map((figure) => figure.padStart(12)).join(''))
}

let worst = 0
printRow('text', 'place', `${values.megabytes} MB, ms`, `${Number(values.megabytes) * GROWTH} MB, ms`, 'ratio')
for (const [name, unit] of Object.entries(TEXTS)) {
  if (values.texts && !values.texts.split(',').includes(name)) continue
  for (const [place, spansWith] of Object.entries(PLACES)) {
    await cpuMsOf(spansWith(textOf(unit, smallSize / GROWTH)))
    const small = await cpuMsOf(spansWith(textOf(unit, smallSize)))
    const large = await cpuMsOf(spansWith(textOf(unit, smallSize * GROWTH)))
    const ratio = large / Math.max(small, MIN_MS)
    worst = Math.max(worst, ratio)
    printRow(name, place, small.toFixed(0), large.toFixed(0), ratio.toFixed(1))
  }
}
console.log(`Worst ratio ${worst.toFixed(1)} for ${GROWTH} times the text; over ${MAX_RATIO} fails.`)
process.exitCode = worst > MAX_RATIO ? 1 : 0
