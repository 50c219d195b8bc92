// npm run fuzz -- [COUNT] [FIRST] [--serve]
import { parseArgs } from 'node:util'
import { fuzz } from './fuzz.ts'
import { fuzzServe } from './serve.ts'

const REPORT_EVERY = 50_000
const { values, positionals } = parseArgs({ options: { serve: { type: 'boolean' } }, allowPositionals: true })
const [count = values.serve ? 20_000 : 1_000_000, first = 0] = positionals.map(Number)

const report = values.serve
  ? await fuzzServe(first, count)
  : await fuzz(first, count, (soFar) => {
      if (soFar.inputs % REPORT_EVERY === 0) console.error(JSON.stringify(soFar))
    })
console.log(JSON.stringify(report))
