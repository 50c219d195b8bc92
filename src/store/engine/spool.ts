import { mkdirSync, mkdtempSync, rmSync, unlink, writeFile } from 'node:fs'
import { open, rm, statfs } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'

/** ClickHouse reads a path with one of these as a pattern. */
const GLOB = /[*?{}\\]/
const READ_BYTES = 1024 * 1024
const POLL_MS = 50

/** The one in `fs/promises` waits for a turn of the event loop after every 512 KB, and under load turns are slow. */
const writeAtOnce = promisify(writeFile)

/**
 * Short-lived files between us and the embedded engine. Its own calls take no binary rows, and either hold a whole
 * result in memory or plan the query on the main thread.
 */
export class Spool {
  private readonly folder: string
  private count = 0

  /** Only the holder of the lock may call this: it clears what a crash left. */
  constructor(enginePath: string) {
    this.folder = GLOB.test(enginePath) ? mkdtempSync(join(tmpdir(), 'spanwatch-spool-')) : join(enginePath, 'spool')
    this.remove()
    mkdirSync(this.folder, { mode: 0o700 })
  }

  /** Calls `use` with a file that holds the bytes. */
  async holding(bytes: Uint8Array, use: (path: string) => Promise<unknown>): Promise<void> {
    const path = this.nextPath()
    try {
      await writeAtOnce(path, bytes)
      await use(path)
    } finally {
      // Nothing waits for this. A file that stays goes with the folder.
      unlink(path, () => {})
    }
  }

  /** Yields what `produce` appends to a file, as it comes. `stop` must make `produce` end. */
  async *following(
    produce: (path: string) => Promise<unknown>,
    stop: () => Promise<void>,
    signal: AbortSignal,
  ): AsyncGenerator<Uint8Array> {
    const path = this.nextPath()
    const file = await open(path, 'w+')
    let isProducing = true
    const produced = produce(path)
    const ended = Promise.allSettled([produced]).then(() => {
      isProducing = false
    })
    const pause = () => Promise.race([ended, setTimeout(POLL_MS)])
    let isTooLarge = false
    // A result that nobody reads must not take the room that spans need.
    const watching = (async () => {
      for (await pause(); isProducing; await pause()) {
        const [{ size }, { bavail, bsize }] = await Promise.all([file.stat(), statfs(path)])
        isTooLarge ||= size > bavail * bsize
        if (isTooLarge || signal.aborted) await stop()
      }
    })().catch(() => {})
    try {
      for (;;) {
        signal.throwIfAborted()
        const wasProducing = isProducing
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(READ_BYTES))
        if (bytesRead > 0) yield buffer.subarray(0, bytesRead)
        else if (wasProducing) await pause()
        else break
      }
      if (isTooLarge) throw new Error('the result would take more than half of the free disk space')
      await produced
    } finally {
      for (; isProducing; await pause()) await stop()
      await watching
      await file.close()
      await rm(path, { force: true })
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true })
  }

  private nextPath(): string {
    return join(this.folder, String(++this.count))
  }
}
