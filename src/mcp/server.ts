import { McpServer } from '@modelcontextprotocol/server'
import type { Config } from '../config/load.ts'
import { PageLinks } from '../outputs/page-links.ts'
import type { Store } from '../store/index.ts'
import { messageOf } from '../support/errors.ts'
import { parseAddress } from '../support/net/address.ts'
import { VERSION } from '../support/version.ts'
import { compareVersions, listProblems } from './fleet-tools.ts'
import { query } from './query-tool.ts'
import { replyWith, replyWithError, UNTRUSTED } from './reply.ts'
import { getRun, getStep, searchRuns } from './run-tools.ts'

export type StoreVisit = <Result>(use: (store: Store) => Promise<Result>) => Promise<Result>

const TOOLS = [listProblems, compareVersions, searchRuns, getRun, getStep, query]
const READ_ONLY = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false }
const INSTRUCTIONS =
  'spanwatch records the runs of AI agents, and what went wrong in them. Start with list_problems, then read an example ' +
  `with get_run. Null is unknown. ${UNTRUSTED}`

/** Each call visits the store anew, so that `serve` can start and stop while an assistant stays connected. */
export function createMcpServer(config: Config, visit: StoreVisit): McpServer {
  const server = new McpServer({ name: 'spanwatch', version: VERSION }, { instructions: INSTRUCTIONS })
  const links = new PageLinks(config.page, parseAddress(config.ui, 'ui'))
  for (const { name, description, input, run } of TOOLS)
    server.registerTool(name, { description, inputSchema: input, annotations: READ_ONLY }, (given, { mcpReq }) =>
      visit((store) => run(given, { config, store, links, signal: mcpReq.signal }))
        .then(replyWith)
        .catch((error) => replyWithError(messageOf(error))),
    )
  return server
}
