import type { Operation } from '../../dialects/operation.ts'
import { plural } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { allNamed } from '../shared/naming.ts'
import { WasteMeter } from '../shared/waste.ts'
import { type DriftPattern, diminishingReturns, noDrift, type Stall } from './drift.ts'
import { rulesOf, type StagnationOptions } from './options.ts'

interface Reading {
  readonly score: number
  readonly operation: Operation
  /** The spans with usage since the reading before. */
  readonly billed: readonly Operation[]
  /** Some of the tools that were called since then. */
  readonly tools: readonly string[]
}

interface OpenStall {
  readonly onset: Reading
  readonly meter: WasteMeter
  readonly spanIds: string[]
  count: number
}

const MAX_SPAN_IDS = 50

/** One step's score, found again on its tool's span or on a span around it, is not a second score. */
function repeatsWithinStep({ score, operation: earlier }: Reading, operation: Operation): boolean {
  if (operation.signals?.driftScore !== score) return false
  return operation.startNs < earlier.endNs || (earlier.kind === 'model' && operation.kind === 'tool')
}

/** Follows one agent's drift scores, and reports each stretch in which they stall as one incident. */
export class DriftSeries {
  private recent: Reading[] = []
  private billed: Operation[] = []
  private tools = new Set<string>()
  private open: OpenStall | undefined

  constructor(private readonly context: Context<StagnationOptions>) {}

  /** Counts a span's usage towards the next score. */
  spend(operation: Operation): void {
    const hasScores = this.recent.length > 0
    if (hasScores && (operation.usage || operation.kind === 'model')) this.billed.push(operation)
    if (hasScores && operation.kind === 'tool') this.tools.add(operation.toolName)
  }

  add(operation: Operation): void {
    const score = operation.signals?.driftScore
    const last = this.recent.at(-1)
    if (score === undefined || (last && repeatsWithinStep(last, operation))) return
    this.context.checked()
    const rules = rulesOf(this.context.options)
    const reading = { score, operation, billed: this.billed, tools: [...this.tools] }
    this.tools = new Set()
    this.billed = []
    this.recent = [...this.recent, reading].slice(-Math.max(rules.noDriftScores, rules.diminishingScores))

    const scores = this.recent.map((each) => each.score)
    const flat = noDrift(scores, rules)
    const stall = flat ?? diminishingReturns(scores, rules)
    if (stall) this.report(flat ? 'no_drift' : 'diminishing_returns', stall, reading)
    else this.open = undefined
  }

  private report(kind: DriftPattern, { confidence, scores }: Stall, reading: Reading): void {
    const [onset = reading, ...later] = this.recent.slice(-scores.length)
    const added = this.open ? [reading] : later
    this.open ??= { onset, meter: new WasteMeter(this.context.catalog), spanIds: [onset.operation.spanId], count: 1 }
    const { open } = this
    for (const { operation, billed } of added) {
      open.count++
      if (open.spanIds.length < MAX_SPAN_IDS) open.spanIds.push(operation.spanId)
      for (const span of billed) open.meter.add(span)
    }
    const change = `from ${shown(open.onset.score)} to ${shown(reading.score)} over ${plural(open.count, 'step')}`
    const tools = allNamed(later.flatMap((each) => each.tools))
    this.context.report({
      kind,
      severity: 'warning',
      confidence,
      onset: open.onset.operation,
      at: reading.operation,
      message: kind === 'no_drift' ? `Drift has stopped moving: ${change}.` : `Drift is no longer falling: ${change}.`,
      advice: tools
        ? `Calls to ${tools} bring the goal no closer. Have the agent plan anew, or accept the result so far.`
        : undefined,
      evidence: evidenceOf('series', { scores, span_ids: [...open.spanIds] }),
      count: open.count,
      ...open.meter.waste,
    })
  }
}

function shown(score: number): number {
  return Number(score.toFixed(3))
}
