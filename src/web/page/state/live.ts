import { useEffect } from 'preact/hooks'
import type { MarkChange } from '../../api/marks.ts'
import { request } from './api.ts'
import { Signal } from './signal.ts'

const RECONNECT_MS = 2000

export const connection = new Signal<'live' | 'offline' | undefined>(undefined)
/** Set when stored findings or marks may have changed. */
export const changes = new Signal<'finding' | 'mark'>('finding')

export async function mark(findingId: string, change: MarkChange): Promise<void> {
  const headers = { 'content-type': 'application/json' }
  await request(`findings/${findingId}/mark`, { method: 'PUT', headers, body: JSON.stringify(change) })
  changes.set('mark')
}

/** With `fetch`, since `EventSource` cannot send a token. */
async function listen(signal: AbortSignal): Promise<void> {
  const reader = (await request('findings/stream', { signal })).body?.getReader()
  connection.set('live')
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) changes.set('finding')
}

async function keepListening(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await listen(signal).catch(() => {})
    if (signal.aborted) return
    connection.set('offline')
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS))
  }
}

/** A hidden tab lets go of its stream, since a browser has only six connections to a host. */
export function useLiveUpdates(): void {
  useEffect(() => {
    let listening = new AbortController()
    const restart = (): void => {
      listening.abort()
      listening = new AbortController()
      if (!document.hidden) void keepListening(listening.signal)
    }
    restart()
    document.addEventListener('visibilitychange', restart)
    return () => {
      document.removeEventListener('visibilitychange', restart)
      listening.abort()
      connection.set(undefined)
    }
  }, [])
}
