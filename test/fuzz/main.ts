// npm run fuzz -- [COUNT] [FIRST]
import { fuzz } from './fuzz.ts'

const REPORT_EVERY = 50_000
const [count = 1_000_000, first = 0] = process.argv.slice(2).map(Number)

const report = await fuzz(first, count, (soFar) => {
  if (soFar.inputs % REPORT_EVERY === 0) console.error(JSON.stringify(soFar))
})
console.log(JSON.stringify(report))
