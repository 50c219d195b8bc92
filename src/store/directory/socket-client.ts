import { once } from 'node:events'
import { realpathSync } from 'node:fs'
import { type IncomingMessage, request } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { type Engine, type InsertTarget, parseAll, type ReadOnlyQuery } from '../engine/engine.ts'
import { translateError } from '../engine/errors.ts'
import { splitLines } from '../engine/lines.ts'
import { enginePath } from './layout.ts'
import { type Call, END, failureOf, SOCKET_NAME } from './socket-protocol.ts'

/** The engine inside the `serve` that holds a directory. */
export class SocketEngine implements Engine {
  private constructor(
    readonly location: string,
    private readonly socketPath: string,
  ) {}

  /** Undefined where nothing listens: there is no socket, or its process was killed. */
  static async connect(directory: string): Promise<SocketEngine | undefined> {
    try {
      const socketPath = realpathSync(join(enginePath(directory), SOCKET_NAME))
      const socket = connect(socketPath)
      await once(socket, 'connect')
      socket.destroy()
      return new SocketEngine(directory, socketPath)
    } catch {
      return undefined
    }
  }

  query(sql: string): AsyncGenerator<string[]> {
    return this.call({ method: 'query', sql })
  }

  queryReadOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncGenerator<string[]> {
    return this.call({ method: 'queryReadOnly', query }, undefined, signal)
  }

  async insert(target: InsertTarget, rows: Uint8Array): Promise<void> {
    await parseAll(this.call({ method: 'insert', target }, rows))
  }

  async command(sql: string): Promise<void> {
    await parseAll(this.call({ method: 'command', sql }))
  }

  async close(): Promise<void> {}

  private async *call(call: Call, rows?: Uint8Array, signal?: AbortSignal): AsyncGenerator<string[]> {
    try {
      const outgoing = request({ socketPath: this.socketPath, method: 'POST', agent: false, signal })
      outgoing.write(`${JSON.stringify(call)}\n`)
      outgoing.end(rows)
      const [response] = (await once(outgoing, 'response')) as [IncomingMessage]
      // From here on, the response reports the same errors.
      outgoing.on('error', () => {})
      for await (const lines of splitLines(response)) {
        const last = lines.at(-1)?.startsWith(END) ? lines.pop() : undefined
        if (lines.length > 0) yield lines
        if (last === END) return
        if (last) throw failureOf(last)
      }
      throw new Error('serve stopped before it had answered')
    } catch (error) {
      throw translateError(error, this.location)
    }
  }
}
