// Stores a span, and is killed the moment that the write is acknowledged. Arguments: the directory, the span's number.
import { openStore } from '../../src/store/index.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'

const [data, number] = process.argv.slice(2)
const store = await openStore({ role: 'owner', data })
await store.records.write({ spans: [plainSpan(Number(number))], logs: [] })
process.kill(process.pid, 'SIGKILL')
