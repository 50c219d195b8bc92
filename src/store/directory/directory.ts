import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { messageOf, UserError } from '../../support/errors.ts'
import { ClientEngine } from '../engine/client-engine.ts'
import { EmbeddedSource } from '../engine/embedded.ts'
import type { Engine } from '../engine/engine.ts'
import { ENGINE_FOLDER, enginePath } from './layout.ts'
import { SocketEngine } from './socket-client.ts'

const OWNER_ONLY = 0o700
const OTHERS = 0o077
/** Long enough for another short command to finish, or for a starting `serve` to open its socket. */
const LOCK_PATIENCE_MS = 5000
const LOCK_POLL_MS = 50

export class NoDataError extends UserError {}

function lockedError(directory: string): UserError {
  const holder = lockHolder(directory)
  return new UserError(
    `The data directory ${directory} is locked by another process${holder ? ` (pid ${holder})` : ''}. ` +
      'Stop that process, choose another directory with --data, or share a server with --clickhouse URL.',
  )
}

/** ClickHouse writes its pid into the file that it locks. A crash leaves the file behind, but not the lock. */
function lockHolder(directory: string): number | undefined {
  try {
    const pid = Number(/PID: (\d+)/.exec(readFileSync(join(enginePath(directory), 'status'), 'utf8'))?.[1])
    process.kill(pid, 0)
    return pid === process.pid ? undefined : pid
  } catch {
    return undefined
  }
}

/** The engine of the `serve` that holds the directory, or else our own. */
async function connect(directory: string): Promise<Engine> {
  for (let waited = 0; ; waited += LOCK_POLL_MS) {
    const shared = await SocketEngine.connect(directory)
    if (shared) return shared
    if (!lockHolder(directory) || waited >= LOCK_PATIENCE_MS) break
    await setTimeout(LOCK_POLL_MS)
  }
  try {
    return new ClientEngine(await EmbeddedSource.open(directory, enginePath(directory)))
  } catch (error) {
    if (error instanceof UserError) throw error
    // chdb gives one message for every cause, and prints the cause itself.
    if (existsSync(join(enginePath(directory), 'status'))) throw lockedError(directory)
    throw new UserError(`The data directory ${directory} cannot be opened: ${messageOf(error)}`)
  }
}

function create(directory: string): void {
  try {
    mkdirSync(directory, { recursive: true, mode: OWNER_ONLY })
    // A directory with other things in it, such as `--data .`, is not ours to close: what we put there is.
    const isOurs = readdirSync(directory).every((name) => name === ENGINE_FOLDER)
    const { mode, uid } = statSync(directory)
    if (isOurs && mode & OTHERS && uid === process.getuid?.()) chmodSync(directory, OWNER_ONLY)
    mkdirSync(enginePath(directory), { recursive: true, mode: OWNER_ONLY })
    chmodSync(enginePath(directory), OWNER_ONLY)
    const ignoreFile = join(enginePath(directory), '.gitignore')
    if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, '*\n')
  } catch (error) {
    throw new UserError(
      `The data directory ${directory} cannot be used: ${messageOf(error)}. Choose another with --data.`,
    )
  }
}

/** For `serve`: creates the directory if need be, and holds it alone. */
export async function holdDirectory(directory: string): Promise<Engine> {
  create(directory)
  const engine = await connect(directory)
  if (engine instanceof SocketEngine) throw lockedError(directory)
  return engine
}

/** For `import`: creates the directory if need be, and goes through a `serve` that holds it. */
export function enterDirectory(directory: string): Promise<Engine> {
  create(directory)
  return connect(directory)
}

/** For other commands: creates nothing. */
export async function visitDirectory(directory: string): Promise<Engine> {
  try {
    statSync(join(enginePath(directory), 'metadata'))
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') {
      throw new UserError(`The data directory ${directory} belongs to another user. Run this command as that user.`)
    }
    throw new NoDataError(
      `There is no spanwatch data in ${directory}. Run "spanwatch serve" first, or point at the data with --data DIR or --clickhouse URL.`,
    )
  }
  return connect(directory)
}
