import { once } from 'node:events'
import { chmodSync, mkdtempSync, readlinkSync, realpathSync, rmdirSync, rmSync, symlinkSync } from 'node:fs'
import { createServer, type IncomingMessage } from 'node:http'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import type { Engine } from '../engine/engine.ts'
import { enginePath } from './layout.ts'
import { type Call, END, failureLine, SOCKET_NAME } from './socket-protocol.ts'

/** macOS allows 104 bytes and Linux 108, and a longer path is cut without an error. */
const MAX_SOCKET_PATH_BYTES = 100
const OWNER_ONLY = 0o600
const TEMPORARY_PREFIX = 'spanwatch-socket-'

const fits = (path: string) => Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES

async function* answer(engine: Engine, request: IncomingMessage, signal: AbortSignal): AsyncGenerator<string> {
  try {
    const body = await buffer(request)
    const headLength = body.indexOf('\n')
    const call = JSON.parse(body.toString('utf8', 0, headLength)) as Call
    if (call.method === 'insert') await engine.insert(call.target, body.subarray(headLength + 1))
    else if (call.method === 'command') await engine.command(call.sql)
    else {
      const result = call.method === 'queryReadOnly' ? engine.queryReadOnly(call.query, signal) : engine.query(call.sql)
      for await (const lines of result) yield `${lines.join('\n')}\n`
    }
    yield `${END}\n`
  } catch (error) {
    yield `${failureLine(error)}\n`
  }
}

/** Removes the socket at `entry`, or the link there with the socket that it leads to. */
function remove(entry: string): void {
  try {
    const folder = dirname(readlinkSync(entry))
    if (basename(folder).startsWith(TEMPORARY_PREFIX)) {
      rmSync(join(folder, SOCKET_NAME), { force: true })
      rmdirSync(folder)
    }
  } catch {
    // Not a link, or its folder is gone.
  }
  rmSync(entry, { force: true })
}

/** In an owner-only folder, so that nobody else can connect before the socket has its own permissions. */
function privateSocketPath(): string {
  const sample = join(tmpdir(), `${TEMPORARY_PREFIX}XXXXXX`, SOCKET_NAME)
  return join(mkdtempSync(join(fits(sample) ? tmpdir() : '/tmp', TEMPORARY_PREFIX)), SOCKET_NAME)
}

/** Lets the directory's owner use the engine. The caller holds the lock, so a socket that is there is stale. */
export async function shareEngine(engine: Engine, directory: string): Promise<() => Promise<void>> {
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const abandoned = new AbortController()
    response.on('close', () => abandoned.abort())
    // It fails only when the other process has gone, and then nobody is left to tell.
    pipeline(answer(engine, request, abandoned.signal), response).catch(() => {})
  })
  const entry = join(realpathSync(enginePath(directory)), SOCKET_NAME)
  remove(entry)
  const path = fits(entry) ? entry : privateSocketPath()
  await once(server.listen(path), 'listening')
  server.unref()
  chmodSync(path, OWNER_ONLY)
  if (path !== entry) symlinkSync(path, entry)
  return async () => {
    remove(entry)
    server.closeAllConnections()
    await once(server.close(), 'close')
  }
}
