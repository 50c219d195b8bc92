/** For those who hold only part of a run, and must carry its spending over to the rest. */
import type { Carried, Operation } from '../../dialects/operation.ts'
import type { Catalog } from '../../models/types.ts'
import type { PlannedDetector } from '../plan.ts'
import { isCritical } from './budget.ts'
import { cost } from './index.ts'
import { isOver, Ledger } from './ledger.ts'
import type { Options } from './options.ts'

export interface Spending {
  readonly traceId: string
  readonly spentUsd: number
  /** The largest that its spans state. */
  readonly budgetUsd: number | null
}

/** Undefined where the detector is off. */
export function costOptionsIn(planned: readonly PlannedDetector[]): Options | undefined {
  return planned.find(({ detector }) => detector.name === cost.name)?.options as Options | undefined
}

export function statedBudgetOf(operations: readonly Operation[]): number | undefined {
  return largest(operations.flatMap(({ signals }) => [signals?.budgetUsd, signals?.carried?.budgetUsd]))
}

/** What these spans cost, as a budget counts it. */
export function spentBy(operations: readonly Operation[], catalog: Catalog): number {
  const ledger = new Ledger(catalog)
  for (const operation of operations) ledger.add(operation)
  return ledger.totalUsd
}

/** Of a conversation's traces, in order: those that take it over its budget or make that critical, with what came before. */
export function crossingsIn(traces: readonly Spending[], options: Options): Map<string, Carried> {
  const crossings = new Map<string, Carried>()
  const stated = options.budget_attribute_per === 'trace' ? undefined : largest(traces.map((each) => each.budgetUsd))
  const budgetUsd = stated ?? options.conversation_budget_usd
  if (budgetUsd === undefined) return crossings
  const levelAt = (usd: number): number =>
    isOver(usd, budgetUsd) ? 1 + Number(isCritical(usd, budgetUsd, options)) : 0
  let runUsd = 0
  for (const { traceId, spentUsd } of traces) {
    if (levelAt(runUsd + spentUsd) > levelAt(runUsd)) crossings.set(traceId, { runUsd, traceUsd: 0, budgetUsd: stated })
    runUsd += spentUsd
  }
  return crossings
}

function largest(values: readonly (number | null | undefined)[]): number | undefined {
  let found: number | undefined
  for (const value of values) if (typeof value === 'number') found = Math.max(found ?? value, value)
  return found
}
