import { signal } from '@preact/signals'
import { recall, remember } from './storage.ts'

const UNAUTHORIZED = 401
const OVERDUE_MS = 6000
const GIVE_UP_MS = 120_000

/** How many requests have gone unanswered for long. A server that hangs keeps its connections open. */
export const overdue = signal(0)

/** `open`: no token has been asked for. */
export const session = signal<'open' | 'signed-in' | 'signed-out'>(recall('token') ? 'signed-in' : 'open')

export function signOut(): void {
  remember('token', undefined)
  session.value = 'signed-out'
}

export async function signIn(token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) throw new Error('A token is printable ASCII with no spaces.')
  await request('about', {}, token)
  remember('token', token)
  session.value = 'signed-in'
}

async function answerTo(path: string, init: RequestInit): Promise<Response> {
  const patience = new AbortController()
  let isOverdue = false
  const noteOverdue = (): void => {
    isOverdue = true
    overdue.value++
  }
  const timers = [setTimeout(noteOverdue, OVERDUE_MS), setTimeout(() => patience.abort(), GIVE_UP_MS)]
  try {
    const signal = AbortSignal.any([patience.signal, ...(init.signal ? [init.signal] : [])])
    return await fetch(`api/v1/${path}`, { ...init, signal })
  } catch {
    throw new Error(
      `spanwatch ${patience.signal.aborted ? 'does not answer' : 'cannot be reached'}. Is it still running?`,
    )
  } finally {
    for (const timer of timers) clearTimeout(timer)
    if (isOverdue) overdue.value--
  }
}

export async function request(path: string, init: RequestInit = {}, token = recall('token')): Promise<Response> {
  const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) }
  const response = await answerTo(path, { ...init, headers })
  if (response.ok) return response
  if (response.status === UNAUTHORIZED) {
    signOut()
    throw new Error('That token is not accepted.')
  }
  const body = await response.json().catch(() => undefined)
  throw new Error(body?.error ?? `The server answered ${response.status}.`)
}
