import { signal } from '@preact/signals'
import { recall, remember } from './storage.ts'

const UNAUTHORIZED = 401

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

export async function request(path: string, init: RequestInit = {}, token = recall('token')): Promise<Response> {
  const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) }
  const response = await fetch(`api/v1/${path}`, { ...init, headers }).catch(() => {
    throw new Error('spanwatch cannot be reached. Is it still running?')
  })
  if (response.ok) return response
  if (response.status === UNAUTHORIZED) {
    signOut()
    throw new Error('That token is not accepted.')
  }
  const body = await response.json().catch(() => undefined)
  throw new Error(body?.error ?? `The server answered ${response.status}.`)
}
