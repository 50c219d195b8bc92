import { unescape as percentDecode } from 'node:querystring'
import { UserError } from '../../support/errors.ts'
import { proxyFor } from '../../support/net/proxy.ts'
import { type ClientTls, loadClientTls } from '../../support/net/tls.ts'
import { excerpt } from '../../support/text.ts'
import type { Destination } from './destination.ts'

export type Protocol = Exclude<Destination['protocol'], 'auto'>

/** A destination, checked and taken apart. */
export interface Endpoint {
  /** The scheme, host and port: the parts of a URL that are never secret. */
  label: string
  /** In brackets if IPv6. */
  host: string
  port: number
  /** What comes before `/v1/traces`. */
  basePath: string
  query: string
  /** Those that it may speak, the likeliest first. */
  protocols: Protocol[]
  tls: ClientTls | undefined
  proxy: URL | undefined
  headers: Record<string, string>
  gzip: boolean
  timeoutMs: number
  /** Makes a server's words fit for a log: one short line, without any credential that it echoed. */
  scrub(text: string): string
}

const GRPC_PORT = 4317
const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'grpc:': GRPC_PORT, 'grpcs:': 443 }
const HEADER_NAME = /^[\w.-]+$/
const HEADER_VALUE = /^[ -~]*$/
const SIGNAL_PATH = /(?:\/v1\/(?:traces|logs|metrics))?\/?$/
const SHORTEST_SECRET = 3
const MESSAGE_LENGTH = 400

function parseUrl(text: string, section: string): URL {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined
  if (url && url.protocol in DEFAULT_PORTS && url.hostname !== '' && url.port !== '0') return url
  // The URL is not quoted: one that cannot be parsed cannot be cleared of its password.
  throw new UserError(
    `The URL for ${section} is not valid. It needs http://, https://, grpc:// or grpcs://, a host and perhaps a port, as in http://localhost:4317.`,
  )
}

function protocolsFor(url: URL, chosen: Destination['protocol'], section: string): Protocol[] {
  const saysGrpc = url.protocol.startsWith('grpc')
  const hasPath = url.pathname.length > 1 || url.search !== ''
  if (saysGrpc && chosen.startsWith('http')) {
    throw new UserError(`The URL for ${section} says gRPC, but its protocol is ${chosen}. Change one of them.`)
  }
  if (saysGrpc || chosen === 'grpc') {
    if (hasPath) throw new UserError(`The URL for ${section} has a path, which gRPC does not use. Remove it.`)
    return ['grpc']
  }
  if (chosen !== 'auto') return [chosen]
  if (hasPath) return ['http/protobuf']
  return url.port.endsWith(String(GRPC_PORT)) ? ['grpc', 'http/protobuf'] : ['http/protobuf', 'grpc']
}

function headersFor(url: URL, given: Record<string, string>, section: string): Record<string, string> {
  const headers = new Map<string, string>()
  if (url.username !== '' || url.password !== '') {
    const login = `${percentDecode(url.username)}:${percentDecode(url.password)}`
    headers.set('authorization', `Basic ${Buffer.from(login).toString('base64')}`)
  }
  for (const [name, value] of Object.entries(given)) {
    if (!HEADER_NAME.test(name) || name.toLowerCase().endsWith('-bin')) {
      throw new UserError(
        `A header for ${section} has an invalid name. Use letters, digits, "-", "_" and ".", and no "-bin" ending.`,
      )
    }
    if (!HEADER_VALUE.test(value.trim())) {
      throw new UserError(`The value of the header ${name} for ${section} must be one line of printable ASCII.`)
    }
    headers.set(name.toLowerCase(), value.trim())
  }
  return Object.fromEntries(headers)
}

function tlsFor(url: URL, settings: Destination['tls'], section: string): ClientTls | undefined {
  if (url.protocol.endsWith('s:')) return loadClientTls(settings, `${section}.tls`)
  if ((settings.ca ?? settings.cert ?? settings.key) === undefined) return undefined
  throw new UserError(`${section}.tls is set, but its URL would send in the clear. Use https:// or grpcs://.`)
}

function scrubberFor(url: URL, headers: Record<string, string>): (text: string) => string {
  const credentials = Object.values(headers).flatMap((value) => [value, value.replace(/^\S+ +/, '')])
  const inUrl = [url.username, url.password, url.search].flatMap((part) => [part, percentDecode(part)])
  const secrets = [...credentials, ...inUrl, ...url.searchParams.values()]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length)
  return (text) => {
    const cleared = secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
    return excerpt(cleared.replace(/\p{Cc}/gu, ' '), MESSAGE_LENGTH)
  }
}

/** Throws `UserError` for what is wrong in a destination. `section` names it there. */
export function toEndpoint(destination: Destination, section: string): Endpoint {
  const url = parseUrl(destination.url, section)
  const headers = headersFor(url, destination.headers, section)
  const port = Number(url.port || DEFAULT_PORTS[url.protocol])
  const tls = tlsFor(url, destination.tls, section)
  return {
    label: `${url.protocol}//${url.host}`,
    host: url.hostname,
    port,
    basePath: url.pathname.replace(SIGNAL_PATH, ''),
    query: url.search,
    protocols: protocolsFor(url, destination.protocol, section),
    tls,
    proxy: proxyFor(new URL(`${tls ? 'https' : 'http'}://${url.hostname}:${port}`)),
    headers,
    gzip: destination.compression === 'gzip',
    timeoutMs: Math.ceil(destination.timeout_seconds * 1000),
    scrub: scrubberFor(url, headers),
  }
}
