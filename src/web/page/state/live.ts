import { signal } from '@preact/signals'
import { useEffect } from 'preact/hooks'
import { request } from './api.ts'

const RECONNECT_MS = 2000

export const connection = signal<'live' | 'offline' | undefined>(undefined)
/** Set when stored findings or marks may have changed. It is a new object each time, so that each change is heard. */
export const lastChange = signal<{ readonly to: 'finding' | 'mark' }>({ to: 'finding' })

/** With `fetch`, since `EventSource` cannot send a token. */
async function listen(stopped: AbortSignal): Promise<void> {
  const reader = (await request('findings/stream', { signal: stopped })).body?.getReader()
  connection.value = 'live'
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read())
    lastChange.value = { to: 'finding' }
}

async function keepListening(stopped: AbortSignal): Promise<void> {
  while (!stopped.aborted) {
    await listen(stopped).catch(() => {})
    if (stopped.aborted) return
    connection.value = 'offline'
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
      connection.value = undefined
    }
  }, [])
}
