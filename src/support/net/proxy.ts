import { getProxyForUrl } from 'proxy-from-env'
import { UserError } from '../errors.ts'
import { isLoopback } from './address.ts'

/** The proxy that `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` give for a URL. Loopback never has one. */
export function proxyFor(url: URL): URL | undefined {
  const proxy = isLoopback(url.hostname) ? '' : getProxyForUrl(url.href)
  if (proxy === '') return undefined
  // It is not quoted, since it may hold a password.
  if (!URL.canParse(proxy)) throw new UserError('HTTP_PROXY, HTTPS_PROXY or ALL_PROXY holds no valid URL.')
  return new URL(proxy)
}
