import { useEffect, useRef, useState } from 'preact/hooks'
import { messageOf } from '../../../support/errors.ts'
import { request, session } from './api.ts'
import { lastChange } from './live.ts'

export interface Resource<Data> {
  /** The last answer. It stays while the next one loads, and if that fails. */
  readonly data?: Data
  readonly error?: string
  /** Whether `data` answers an earlier path. */
  readonly isStale: boolean
}

export interface Refresh {
  /** Load again this often, and when findings or marks change. */
  readonly everyMs?: number
  /** Load again when this changes. */
  readonly version?: string
  /** Gives the path as of now, where that depends on the clock. */
  readonly resolve?: () => string
  /** Start from the last answer to this path, so that a list is there at once on going back to it. */
  readonly isKept?: boolean
}

const RETRY_MS = 3000
const LEAST_REST_MS = 500
/** After a load, the server is left alone for this many times as long as it took. */
const REST_FACTOR = 3

const ANSWERS_KEPT = 30

/** By path, the latest last. */
const kept = new Map<string, unknown>()
session.subscribe(() => kept.clear())

function keep(path: string, data: unknown): void {
  kept.delete(path)
  kept.set(path, data)
  for (const old of [...kept.keys()].slice(0, -ANSWERS_KEPT)) kept.delete(old)
}

/** Loads one path, a request at a time, and never so often that it burdens the server. */
class Loader {
  private readonly stopped = new AbortController()
  private timer: number | undefined
  private dueAt = Number.POSITIVE_INFINITY
  private restUntil = 0
  private isLoading = false

  constructor(
    private readonly load: (signal: AbortSignal) => Promise<void>,
    private readonly everyMs: number | undefined,
  ) {}

  soon(): void {
    this.schedule(this.restUntil)
  }

  now(): void {
    this.schedule(0)
  }

  stop(): void {
    this.stopped.abort()
    clearTimeout(this.timer)
  }

  private schedule(at: number): void {
    this.dueAt = Math.min(this.dueAt, at)
    clearTimeout(this.timer)
    if (this.isLoading || this.stopped.signal.aborted || !Number.isFinite(this.dueAt)) return
    this.timer = window.setTimeout(() => this.run(), this.dueAt - performance.now())
  }

  private async run(): Promise<void> {
    const startedAt = performance.now()
    let waitMs = this.everyMs ?? Number.POSITIVE_INFINITY
    this.dueAt = Number.POSITIVE_INFINITY
    this.isLoading = true
    const isUnwatched = document.hidden && this.restUntil > 0 && this.everyMs !== undefined
    if (!isUnwatched) await this.load(this.stopped.signal).catch(() => (waitMs = RETRY_MS))
    this.isLoading = false
    const endedAt = performance.now()
    this.restUntil = endedAt + Math.max(LEAST_REST_MS, REST_FACTOR * (endedAt - startedAt))
    // What was asked for meanwhile waits out the rest, unless it was for now.
    if (this.dueAt > 0) this.dueAt = Math.max(Math.min(this.dueAt, endedAt + waitMs), this.restUntil)
    this.schedule(this.dueAt)
  }
}

/** The answer of a route of the API. Without a path, nothing is loaded. */
export function useResource<Data>(path: string | undefined, refresh: Refresh = {}): Resource<Data> {
  const [state, setState] = useState<{ data?: Data; error?: string; path?: string }>({})
  const loader = useRef<Loader | undefined>(undefined)
  const { everyMs, version, resolve, isKept } = refresh

  useEffect(() => loader.current?.soon(), [version])
  useEffect(() => {
    if (path === undefined) return
    const load = async (signal: AbortSignal): Promise<void> => {
      try {
        const data = await (await request(resolve?.() ?? path, { signal })).json()
        if (isKept) keep(path, data)
        if (!signal.aborted) setState({ data, path })
      } catch (error) {
        if (!signal.aborted) setState((last) => ({ ...last, error: messageOf(error) }))
        throw error
      }
    }
    const current = new Loader(load, everyMs)
    loader.current = current
    current.now()
    const unsubscribe = everyMs && lastChange.subscribe(({ to }) => (to === 'mark' ? current.now() : current.soon()))
    return () => {
      current.stop()
      if (unsubscribe) unsubscribe()
    }
  }, [path, everyMs])
  const earlier = state.path === path ? undefined : (kept.get(path ?? '') as Data | undefined)
  return { data: earlier ?? state.data, error: state.error, isStale: state.path !== path && !earlier }
}
