import { isIP } from 'node:net'
import { hostname } from 'node:os'
import { isLoopback, withoutBrackets } from './address.ts'

export interface BrowserGuardOptions {
  /** The config section that holds `allowed_hosts` and `allowed_origins`, for messages. */
  section: string
  /** Names beside the private ones. `*.example.com` covers subdomains, and `*` everything. */
  allowedHosts: readonly string[]
  /** Such as `https://app.example.com`. `*` covers everything. */
  allowedOrigins: readonly string[]
  /** For a server with a page of its own, whose requests carry its own origin. */
  allowSameOrigin: boolean
}

/** Gives the reason to refuse a request, or undefined. */
export type BrowserGuard = (headers: { host?: string | undefined; origin?: string | undefined }) => string | undefined

/** Endings under which nobody can register a public name. */
const PRIVATE_SUFFIXES = ['.internal', '.local', '.svc', '.home.arpa']

const withoutPort = (host: string): string =>
  withoutBrackets(host.toLowerCase().replace(/:\d*$/, '')).replace(/\.$/, '')
const normalOrigin = (origin: string): string => origin.toLowerCase().replace(/\/$/, '')

/** Whether public DNS cannot point this name elsewhere: an address, a container's service name, this machine. */
function isPrivateName(name: string): boolean {
  if (isIP(name) !== 0 || isLoopback(name) || !name.includes('.')) return true
  return name === hostname().toLowerCase() || PRIVATE_SUFFIXES.some((suffix) => name.endsWith(suffix))
}

function matchesHost(pattern: string, name: string): boolean {
  return pattern.startsWith('*') ? name.endsWith(pattern.slice(1)) : name === pattern
}

/**
 * Keeps pages elsewhere from using the user's browser to reach a local server. The Origin check stops a cross-site
 * request. The Host check stops DNS rebinding, where a stranger's name is pointed at this machine.
 */
export function createBrowserGuard(options: BrowserGuardOptions): BrowserGuard {
  const hosts = options.allowedHosts.map(withoutPort)
  const origins = new Set(options.allowedOrigins.map(normalOrigin))
  const isAllowedHost = (name: string): boolean => isPrivateName(name) || hosts.some((host) => matchesHost(host, name))
  const isAllowedOrigin = (origin: string, host: string): boolean => {
    if (origins.has('*') || origins.has(origin)) return true
    return options.allowSameOrigin && (origin === `http://${host}` || origin === `https://${host}`)
  }
  return ({ host = '', origin }) => {
    if (!isAllowedHost(withoutPort(host))) {
      return `the name in the Host header is not allowed: add it to ${options.section}.allowed_hosts`
    }
    if (origin !== undefined && !isAllowedOrigin(normalOrigin(origin), host.toLowerCase())) {
      return `requests from this web page are not allowed: add its origin to ${options.section}.allowed_origins`
    }
    return undefined
  }
}
