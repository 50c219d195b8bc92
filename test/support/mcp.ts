import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { onTestFinished } from 'vitest'
import { PROGRAM } from './serve-process.ts'

/** The SDK's client on a real `spanwatch mcp`, until the test ends. `data` is what a reply marks as untrusted. */
export async function connectMcp(args) {
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [PROGRAM, 'mcp', ...args] }))
  onTestFinished(() => client.close())
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input })
    const [{ text }] = content
    const marked = /^<untrusted-data>\n(.*)\n<\/untrusted-data>$/m.exec(text)?.[1]
    return { text, isError, data: marked && JSON.parse(marked) }
  }
  return { client, call }
}
