import type { Message, Operation } from '../dialects/operation.ts'
import { asText } from '../support/json/values.ts'
import type { Engine } from './engine.ts'
import type { Run } from './run.ts'
import { concernsDetectors } from './timeline.ts'

export interface HistoryLimits {
  readonly maxBytes: number
  readonly idleMs: number
  /** For a trace that has ended and is in no conversation, to which more is unlikely to come. */
  readonly endedMs: number
}

type CanDrop = (run: Run, isShort: boolean) => boolean

interface CachedTrace {
  bytes: number
  usedAt: number
  hasChecks: boolean
  readonly messages: WeakSet<Message>
}

// What the histories and the detectors' state take besides the text, fitted to the heap that bench/traffic's runs keep.
const TRACE_BYTES = 10_000
/** Only for a trace with a span that concerns the detectors. */
const CHECKS_BYTES = 42_000
const SPAN_BYTES = 2800
const MESSAGE_BYTES = 300
const REFERENCE_BYTES = 8
/** A text is held, and so are some forms that detectors derive from it. */
const BYTES_PER_CHARACTER = 3.5
/** As a share of the bound. */
const ROOM_BESIDE_A_GIANT = 0.25
/** Likewise. More is seldom sent for a run that is over, and every collection of the heap has to walk through it. */
const ROOM_FOR_ENDED = 0.1

/** Keeps the histories in memory within bounds, by letting the longest idle go. */
export class HistoryCache {
  bytes = 0
  /** The longest idle first. */
  private readonly traces = new Map<string, CachedTrace>()
  /** Those with a root and no conversation, with their bytes, in the same order. */
  private readonly ended = new Map<string, number>()
  private endedBytes = 0
  private largest: string | undefined

  constructor(
    private readonly engine: Engine,
    readonly limits: HistoryLimits,
  ) {}

  get size(): number {
    return this.traces.size
  }

  /** Gives a span to the engine. */
  add(operation: Operation, now: number): void {
    this.engine.add(operation)
    const known = this.traces.get(operation.traceId)
    const cached = known ?? { bytes: 0, usedAt: now, hasChecks: false, messages: new WeakSet() }
    const startsChecks = !cached.hasChecks && concernsDetectors(operation)
    const fixedBytes = (known ? 0 : TRACE_BYTES) + (startsChecks ? CHECKS_BYTES : 0)
    const bytes = fixedBytes + SPAN_BYTES + Math.ceil(contentBytes(operation, cached.messages))
    cached.hasChecks ||= startsChecks
    cached.bytes += bytes
    cached.usedAt = now
    this.bytes += bytes
    this.traces.delete(operation.traceId)
    this.traces.set(operation.traceId, cached)
    this.noteEnded(operation.traceId, cached.bytes)
    if (cached.bytes > (this.traces.get(this.largest ?? '')?.bytes ?? 0)) this.largest = operation.traceId
  }

  bytesOf(run: Run): number {
    let bytes = 0
    for (const traceId of run.traces.keys()) bytes += this.traces.get(traceId)?.bytes ?? 0
    return bytes
  }

  /**
   * Drops idle runs, and more while memory is short. `canDrop` is told which. With `keepsFewEnded`, runs that are over
   * get only a small share of the memory. Returns the ids of the traces dropped.
   */
  evict(now: number, canDrop: CanDrop, { keepsFewEnded = false } = {}): string[] {
    const roomForEnded = this.limits.maxBytes * (keepsFewEnded ? ROOM_FOR_ENDED : 1)
    const dropped: string[] = []
    // A run that is over goes first, since one that is still going would have to be read back.
    for (const traceId of this.ended.keys()) {
      const isShort = this.bytes > this.limits.maxBytes
      if (!isShort && this.endedBytes <= roomForEnded) break
      const run = this.engine.runOf(traceId)
      if (run && run !== this.giantAt(now) && this.traces.size > 1 && canDrop(run, isShort))
        dropped.push(...this.drop(run))
    }
    return dropped.concat(this.sweep(now, canDrop))
  }

  private noteEnded(traceId: string, bytes: number | undefined): void {
    this.endedBytes -= this.ended.get(traceId) ?? 0
    this.ended.delete(traceId)
    const run = this.engine.runOf(traceId)
    if (bytes === undefined || !run || !isOver(run)) return
    this.ended.set(traceId, bytes)
    this.endedBytes += bytes
  }

  private sweep(now: number, canDrop: CanDrop): string[] {
    const { maxBytes, idleMs, endedMs } = this.limits
    const dropped: string[] = []
    const seen = new Set<Run>()
    const giant = this.giantAt(now)
    // The others keep some room beside it.
    const bound = Math.max(maxBytes, giant ? this.bytesOf(giant) + maxBytes * ROOM_BESIDE_A_GIANT : 0)
    for (const [traceId, { usedAt }] of this.traces) {
      const isShort = this.bytes > bound
      if (!isShort && now - usedAt < Math.min(idleMs, endedMs)) break
      const run = this.engine.runOf(traceId)
      if (!run || seen.has(run)) continue
      seen.add(run)
      const members = [...run.traces.values()]
      const limit = isOver(run) ? endedMs : idleMs
      const isIdle = members.every((trace) => now - (this.traces.get(trace.traceId)?.usedAt ?? 0) >= limit)
      const wouldHelp = isShort && run !== giant && this.traces.size > members.length
      if ((isIdle || wouldHelp) && canDrop(run, isShort)) for (const id of this.drop(run)) dropped.push(id)
    }
    return dropped
  }

  drop(run: Run): string[] {
    const traceIds = [...run.traces.keys()]
    for (const traceId of traceIds) this.forget(traceId)
    this.engine.drop(run)
    return traceIds
  }

  /** As `Engine.remove`. */
  remove(traceId: string): void {
    this.forget(traceId)
    this.engine.remove(traceId)
  }

  private forget(traceId: string): void {
    this.bytes -= this.traces.get(traceId)?.bytes ?? 0
    this.traces.delete(traceId)
    this.noteEnded(traceId, undefined)
  }

  /** A run that takes much of the memory and is still going stays: reading it back would hold up all the others. */
  private giantAt(now: number): Run | undefined {
    const { largest, limits } = this
    const cached = largest === undefined ? undefined : this.traces.get(largest)
    if (largest === undefined || !cached || cached.bytes < limits.maxBytes * ROOM_BESIDE_A_GIANT) return undefined
    return now - cached.usedAt < limits.endedMs ? this.engine.runOf(largest) : undefined
  }
}

function isOver(run: Run): boolean {
  return run.conversationId === undefined && [...run.traces.values()].every(({ history }) => history.root)
}

function contentBytes(operation: Operation, seen: WeakSet<Message>): number {
  let bytes = 0
  const addTexts = (holder: object): void => {
    for (const value of Object.values(holder))
      if (typeof value === 'string') bytes += BYTES_PER_CHARACTER * value.length
  }
  if (operation.kind === 'model' || operation.kind === 'agent') {
    for (const messages of [operation.input ?? [], operation.output ?? []]) {
      bytes += REFERENCE_BYTES * messages.length
      // What is sent again comes first, and is already counted.
      for (
        let at = messages.length - 1, message = messages[at];
        message && !seen.has(message);
        message = messages[--at]
      ) {
        seen.add(message)
        bytes += MESSAGE_BYTES
        message.parts.forEach(addTexts)
      }
    }
    if (operation.instructions) bytes += operation.instructions.length
  } else addTexts(operation)
  if (operation.kind === 'retrieval') operation.documents?.forEach(addTexts)
  if (operation.signals?.state) bytes += BYTES_PER_CHARACTER * (asText(operation.signals.state.value)?.length ?? 0)
  return bytes
}
