import type { Server, Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen } from '../../support/net/listen.ts'
import type { ExportHandler, Receiver, ReceiverOptions } from './export-handler.ts'

/** For the last replies to leave, once no call is in flight. */
const FLUSH_MS = 1000

/** Listens, and closes in order: no new connections, `windDown`, the calls in flight, then whatever is still open. */
export async function serveConnections(
  server: Server,
  handler: ExportHandler,
  options: ReceiverOptions & { flag: string; windDown(): void },
): Promise<Receiver> {
  const sockets = new Set<Socket>()
  server.maxConnections = options.settings.max_connections
  server.on('connection', (socket) => {
    sockets.add(socket)
    socket.once('close', () => sockets.delete(socket))
  })
  server.on('drop', () => handler.warn('Dropped a connection: too many are open (receiver.max_connections)'))
  const address = await listen(server, options.address, options.flag)
  server.on('error', (error) => handler.warn(`Could not accept a connection: ${error.message}`))

  const close = async (): Promise<void> => {
    const closed = new Promise((resolve) => server.close(resolve))
    options.windDown()
    await handler.drained()
    await Promise.race([closed, sleep(FLUSH_MS, undefined, { ref: false })])
    for (const socket of sockets) socket.destroy()
    await handler.drained()
  }
  let closing: Promise<void> | undefined
  return { address, close: () => (closing ??= close()) }
}
