import { hostname } from 'node:os'
import type { Finding } from '../findings/finding.ts'
import type { Pattern } from '../findings/pattern.ts'
import { type Address, formatAddress } from '../support/net/address.ts'

interface PageAddress {
  readonly public_url?: string
  readonly tls: { readonly cert?: string }
}

const EVERY_INTERFACE = new Set(['0.0.0.0', '::'])
/** Slack refuses a link of over 3,000 characters. Without a longer name, the list is only wider. */
const LONGEST_NAME = 600

/** Links into the page, for those who are not looking at it. */
export class PageLinks {
  /** `address` is where the page listens. Set it again once a port of 0 has been chosen. */
  constructor(
    private readonly page: PageAddress,
    public address: Address,
  ) {}

  toRun(traceId: string): string {
    return this.to({ trace: traceId })
  }

  toFinding({ trace_id, id }: Pick<Finding, 'trace_id' | 'id'>): string {
    return this.to({ trace: trace_id, finding: id })
  }

  /** The runs in which the pattern was found. */
  toPattern({ detector, kind, service, subject }: Pattern): string {
    const names = Object.entries({ detector, kind, service, subject: subject ?? '' })
    const fitting = names.filter(([, name]) => encodeURIComponent(name.toWellFormed()).length <= LONGEST_NAME)
    return this.to({ view: 'runs', since: 'all', ...Object.fromEntries(fitting) })
  }

  private to(query: Record<string, string>): string {
    const { page, address } = this
    const host = EVERY_INTERFACE.has(address.host) ? hostname() : address.host
    const base = page.public_url ?? `${page.tls.cert ? 'https' : 'http'}://${formatAddress({ ...address, host })}`
    return `${base.replace(/\/+$/, '')}/?${new URLSearchParams(query)}`
  }
}
