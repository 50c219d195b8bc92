import type { Charge, Incident } from '../detectors/incident.ts'
import type { Operation } from '../dialects/operation.ts'
import { spendOf } from '../models/spend.ts'
import type { Catalog } from '../models/types.ts'

const MEASURES = [
  { charged: 'tokens', wasted: 'wastedTokens' },
  { charged: 'usd', wasted: 'wastedUsd' },
] as const

type Measure = (typeof MEASURES)[number]

/**
 * Bills each span's spending to one incident only, so that the waste of a run never adds up to more than it cost.
 * Where several claim a span, an alarm comes before a note, and then the first given. `spans` are the run's, in order.
 */
export function billedOnce<Item extends Incident>(
  incidents: readonly Item[],
  spans: () => readonly Operation[],
  catalog: Catalog,
): Map<Item, Item> {
  const billed = new Map(incidents.map((incident) => [incident, incident]))
  const claimants = incidents.filter(({ wastedTokens, wastedUsd }) => wastedTokens || wastedUsd)
  if (claimants.length < 2) return billed
  claimants.sort((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info'))
  for (const measure of MEASURES) {
    const spentBy = (operation: Operation): number => spendOf(operation, catalog)[measure.charged] ?? 0
    const left = new Map<Operation, number>()
    for (const incident of claimants) {
      const claimed = incident[measure.wasted]
      if (!claimed) continue
      let billedElsewhere = 0
      for (const charge of incident.bill ?? lastSpending(claimed, incident, spans(), measure, spentBy)) {
        const amount = charge[measure.charged] ?? 0
        const available = left.get(charge.operation) ?? Math.max(amount, spentBy(charge.operation))
        billedElsewhere += Math.max(0, amount - available)
        left.set(charge.operation, Math.max(0, available - amount))
      }
      if (billedElsewhere > 0)
        billed.set(incident, {
          ...(billed.get(incident) as Item),
          [measure.wasted]: Math.max(0, claimed - billedElsewhere),
        })
    }
  }
  return billed
}

/** An overrun, or a saving that was missed, names no spans. It stands for the last that were paid for. */
function lastSpending(
  amount: number,
  { at }: Incident,
  spans: readonly Operation[],
  { charged }: Measure,
  spentBy: (operation: Operation) => number,
): Charge[] {
  const charges: Charge[] = []
  for (let index = spans.lastIndexOf(at), unbilled = amount; index >= 0 && unbilled > 0; index--) {
    const operation = spans[index] as Operation
    const part = Math.min(unbilled, spentBy(operation))
    if (part > 0) charges.push({ operation, [charged]: part })
    unbilled -= part
  }
  return charges
}
