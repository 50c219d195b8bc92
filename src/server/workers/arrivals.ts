import type { Span } from '../../otlp/types.ts'
import { spanKey } from '../../outputs/forward/span-queue.ts'
import type { Output } from '../../outputs/output.ts'
import { isPassing } from '../../support/errors.ts'
import { Turns } from '../../support/turns.ts'
import { type Faults, wholeTrace } from '../faults.ts'
import type { Errand } from './holdings.ts'

/** Shows the outputs the spans that are about to be checked: each errand's once, and one call at a time. */
export class Arrivals {
  private readonly turns = new Turns()

  constructor(
    private readonly outputs: readonly Output[],
    private readonly faults: Faults,
  ) {}

  /** Without `repeats`, any span may have come before. */
  pass(errands: readonly Errand[], repeats?: ReadonlySet<string>): Promise<void> {
    const fresh = errands.filter(({ hasArrived }) => !hasArrived)
    for (const errand of fresh) errand.hasArrived = true
    const mayRepeat = ({ traceId, spanId }: Span): boolean => repeats?.has(spanKey(traceId, spanId)) ?? true
    return this.turns.take(() => this.show(fresh, mayRepeat))
  }

  private async show(errands: readonly Errand[], mayRepeat: (span: Span) => boolean): Promise<void> {
    const arrivals = errands.flatMap(({ parcel, receipt }) => (receipt ? { spans: parcel.spans, receipt } : []))
    for (const output of arrivals.length > 0 ? this.outputs : [])
      await output.onArrival?.(arrivals, mayRepeat).catch((error) => {
        if (isPassing(error)) throw error
        const traceIds = new Set(errands.map(({ parcel }) => parcel.traceId))
        return this.faults.setAside(
          [...traceIds].map((traceId) => wholeTrace('forward', traceId)),
          error,
        )
      })
  }
}
