import { appendFileSync, closeSync, mkdtempSync, openSync, readSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { sizeOfLog, sizeOfSpan } from '../../otlp/size.ts'
import type { Batch, LogRecord, Span } from '../../otlp/types.ts'
import { messageOf, UserError } from '../../support/errors.ts'
import { digest } from '../../support/hash.ts'

const FAN_OUT = 64
const LENGTH_BYTES = 4
/** Each level splits by another byte of the key's digest. Past these, a part is one huge run, which cannot be split. */
const MAX_LEVELS = 3

interface Keyed extends Batch {
  readonly key: string
}

/**
 * Brings the records of each key together, whatever the size and order of the input. Up to `maxBytes` they stay in
 * memory. Past that they go to temporary files by key, and a file that is still too large is split again.
 */
export class Partitions {
  private groups = new Map<string, Keyed>()
  private heldBytes = 0
  private readonly spilled = new Set<number>()
  private folder: string | undefined
  private readonly removeFolder = (): void => {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true })
  }

  constructor(
    private readonly maxBytes: number,
    private readonly level = 0,
  ) {}

  add(key: string, spans: Iterable<Span>, logs: Iterable<LogRecord>): void {
    const group = this.groups.get(key) ?? { key, spans: [], logs: [] }
    this.groups.set(key, group)
    for (const span of spans) {
      group.spans.push(span)
      this.heldBytes += sizeOfSpan(span)
    }
    for (const log of logs) {
      group.logs.push(log)
      this.heldBytes += sizeOfLog(log)
    }
    if (this.heldBytes > this.maxBytes && this.level < MAX_LEVELS) this.spill()
  }

  /** All the records of one key at a time. */
  *drain(): Generator<Batch> {
    if (this.folder) this.spill()
    for (const [key, group] of this.groups) {
      this.groups.delete(key)
      yield group
    }
    for (const part of this.spilled) {
      const inner = new Partitions(this.maxBytes, this.level + 1)
      try {
        for (const { key, spans, logs } of this.read(part)) inner.add(key, spans, logs)
        yield* inner.drain()
      } finally {
        inner.close()
      }
    }
  }

  close(): void {
    this.removeFolder()
    process.off('exit', this.removeFolder)
  }

  private spill(): void {
    const parts = new Map<number, Keyed[]>()
    for (const group of this.groups.values()) {
      const part = Number.parseInt(digest(group.key).slice(2 * this.level, 2 * this.level + 2), 16) % FAN_OUT
      const groups = parts.get(part) ?? []
      parts.set(part, groups)
      groups.push(group)
    }
    this.groups = new Map()
    this.heldBytes = 0
    try {
      if (!this.folder) process.once('exit', this.removeFolder)
      this.folder ??= mkdtempSync(join(tmpdir(), 'spanwatch-'))
      for (const [part, groups] of parts) this.append(part, serialize(groups))
    } catch (error) {
      throw new UserError(`Cannot write temporary files in ${tmpdir()}: ${messageOf(error)}. Set TMPDIR to another.`)
    }
  }

  private append(part: number, record: Buffer): void {
    const length = Buffer.alloc(LENGTH_BYTES)
    length.writeUInt32LE(record.length)
    appendFileSync(this.pathOf(part), Buffer.concat([length, record]))
    this.spilled.add(part)
  }

  private *read(part: number): Generator<Keyed> {
    const file = openSync(this.pathOf(part), 'r')
    try {
      const length = Buffer.alloc(LENGTH_BYTES)
      while (readSync(file, length) === LENGTH_BYTES) {
        const record = Buffer.allocUnsafe(length.readUInt32LE())
        readSync(file, record)
        yield* deserialize(record) as Keyed[]
      }
    } finally {
      closeSync(file)
      rmSync(this.pathOf(part))
    }
  }

  private pathOf(part: number): string {
    return join(this.folder ?? '', String(part))
  }
}
