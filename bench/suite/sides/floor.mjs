// The least that a receiver can do: decode each export and insert it into the same table.
import { createServer } from 'node:http'
import { decodeTraces } from '../../../dist/otlp/protobuf/decode.js'
import { openStore } from '../../../dist/store/index.js'

const store = await openStore({ role: 'owner', data: process.argv[2] })
const server = createServer(async (request, response) => {
  const { spans } = decodeTraces(Buffer.concat(await request.toArray()))
  await store.records.write({ spans, logs: [] })
  response.end()
})
server.listen(0, '127.0.0.1', () => console.error(`port ${server.address().port}`))
process.on('SIGTERM', () => store.close().then(() => process.exit()))
