import type { Dialect } from '../dialect.ts'

/** MCP's SDKs follow the conventions, but have no switch for content. Their other requests are not about GenAI. */
export const mcp: Dialect = {
  name: 'mcp',
  matches: (span) => span.attributes.get('mcp.method.name') === 'tools/call',
  read: () => ({}),
}
