import { serveStdio } from '@modelcontextprotocol/server/stdio'
import { createMcpServer } from '../../mcp/server.ts'
import { Turns } from '../../support/turns.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { withStore } from '../store.ts'

export async function run(options: CommonOptions): Promise<void> {
  const context = await contextOf(options)
  // A process can hold a data directory only once at a time.
  const visits = new Turns()
  serveStdio(() => createMcpServer(context.config, (use) => visits.take(() => withStore(context, use))), {
    onerror: (error) =>
      context.logger.warn('A message from the client could not be handled.', { cause: error.message }),
  })
}
