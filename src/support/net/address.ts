import { BlockList, isIP, isIPv6 } from 'node:net'
import { UserError } from '../errors.ts'

/** An IPv6 host has no brackets here. */
export interface Address {
  host: string
  port: number
}

const HOST_AND_PORT = /^(?:\[(?<ipv6>[^\]]+)\]:|(?<name>[\w.-]*):)?(?<port>\d{1,5})$/
const MAX_PORT = 65_535

const loopback = new BlockList()
loopback.addSubnet('127.0.0.0', 8)
loopback.addAddress('::1', 'ipv6')

/** `HOST:PORT`, `[IPV6]:PORT`, or a port alone, which means loopback. `flag` names the setting in errors. */
export function parseAddress(text: string, flag: string): Address {
  const { ipv6, name, port } = HOST_AND_PORT.exec(text.trim())?.groups ?? {}
  if (port === undefined || Number(port) > MAX_PORT || (ipv6 !== undefined && !isIPv6(ipv6))) {
    throw new UserError(
      `${flag} must be HOST:PORT with a port up to ${MAX_PORT}, such as 127.0.0.1:4317, 0.0.0.0:4317 or [::1]:4317`,
    )
  }
  return { host: ipv6 ?? (name || '127.0.0.1'), port: Number(port) }
}

export function formatAddress({ host, port }: Address): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`
}

export function withoutBrackets(host: string): string {
  return host.startsWith('[') && host.endsWith(']') ? host.slice(1, -1) : host
}

export function isLoopback(host: string): boolean {
  const bare = withoutBrackets(host).toLowerCase()
  if (isIP(bare) === 0) return bare === 'localhost' || bare.endsWith('.localhost')
  return loopback.check(bare, isIPv6(bare) ? 'ipv6' : 'ipv4')
}
