import { once } from 'node:events'
import type { AddressInfo, Server } from 'node:net'
import { codeOf, messageOf, UserError } from '../errors.ts'
import { type Address, formatAddress } from './address.ts'

function explain(error: unknown, flag: string): string {
  switch (codeOf(error)) {
    case 'EADDRINUSE':
      return `the port is in use. Stop the program that has it (another spanwatch, a Collector, Jaeger), or choose another with ${flag} HOST:PORT`
    case 'EACCES':
      return `permission denied. Choose a port above 1023 with ${flag} HOST:PORT`
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return `this machine has no such address. Give ${flag} one that it has, or 0.0.0.0 for all`
    default:
      return `${messageOf(error)}. Check ${flag}`
  }
}

/** Gives the address as bound, so with the real port for port 0. `flag` is what the user changes if that fails. */
export async function listen(server: Server, address: Address, flag: string): Promise<Address> {
  try {
    await once(server.listen(address.port, address.host), 'listening')
  } catch (error) {
    throw new UserError(`Cannot listen on ${formatAddress(address)}: ${explain(error, flag)}.`)
  }
  const bound = server.address() as AddressInfo
  return { host: bound.address, port: bound.port }
}
