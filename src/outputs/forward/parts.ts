import type { Sender } from '../../otlp/send/sender.ts'
import type { Store } from '../../store/index.ts'
import type { Background } from '../../support/background.ts'
import type { Metrics } from '../metrics/metrics.ts'
import type { PageLinks } from '../page-links.ts'

/** What every forwarder is made from. */
export interface ForwarderParts {
  readonly sender: Sender
  readonly store: Store
  readonly node: string
  readonly background: Background
  readonly metrics: Metrics
  readonly links: PageLinks
}
