import type { Config } from '../../config/load.ts'
import type { Receivers } from '../../otlp/receive/index.ts'
import type { Address } from '../../support/net/address.ts'
import { VERSION } from '../../support/version.ts'

export interface About {
  readonly version: string
  readonly jaeger_url: string | null
  /** The addresses are as bound. */
  readonly receiver: {
    readonly grpc: Address
    readonly http: Address
    readonly tls: boolean
    readonly needs_token: boolean
  }
  readonly detectors: readonly { readonly name: string; readonly description: string }[]
}

export function aboutOf({ page, receiver, plan }: Config, { grpc, http }: Receivers): About {
  return {
    version: VERSION,
    jaeger_url: page.jaeger_url?.replace(/\/+$/, '') ?? null,
    receiver: { grpc, http, tls: receiver.tls.cert !== undefined, needs_token: receiver.bearer_tokens.length > 0 },
    detectors: plan.detectors.map(({ name, description }) => ({ name, description })),
  }
}
