// npm run bench:overload -- [--seconds N] [flood] [long-run] [million-tokens] [endless-conversation]
import { parseArgs } from 'node:util'
import { Destination } from '../test/faults/servers.ts'
import { flood } from './overload/flood.ts'
import { besideGiant, GIANTS } from './overload/giants.ts'

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '60' } },
  allowPositionals: true,
})
const cases = ['flood', ...Object.keys(GIANTS)]
const unknown = positionals.find((name) => !cases.includes(name))
if (unknown) throw new Error(`There is no case "${unknown}". There are: ${cases.join(', ')}.`)

const destination = await new Destination().listen()
destination.mood = 'refusing'
for (const name of positionals.length > 0 ? positionals : cases) {
  const running = name === 'flood' ? flood(Number(values.seconds), `${destination.url}/v1/traces`) : besideGiant(name)
  console.log(name, await running)
}
destination.close()
