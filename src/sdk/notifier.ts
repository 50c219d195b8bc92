import { LRUCache } from 'lru-cache'
import type { Severity } from '../detectors/incident.ts'
import { announcementFor, type Listener } from '../findings/announce.ts'
import type { Finding, FindingChange } from '../findings/finding.ts'
import { messageOf } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'

const MAX_REMEMBERED = 10_000

/** Calls the application once for each incident, and contains what it throws. */
export class Notifier implements Listener {
  private readonly heard = new LRUCache<string, true>({ max: MAX_REMEMBERED })

  constructor(
    readonly severity: Severity,
    private readonly onFinding: ((finding: Finding) => unknown) | undefined,
    private readonly logger: Logger,
  ) {}

  hasHeard(findingId: string): boolean {
    return this.heard.has(findingId)
  }

  tell(change: FindingChange, related: readonly Finding[]): void {
    const finding = announcementFor(this, change, related)
    if (!finding) return
    if (finding.status === 'active') this.heard.set(finding.id, true)
    else this.heard.delete(finding.id)
    // A copy, since the application may change it.
    const call = async () => this.onFinding?.(structuredClone(finding))
    call().catch((error) => this.logger.error('onFinding failed.', { cause: messageOf(error) }))
  }
}
