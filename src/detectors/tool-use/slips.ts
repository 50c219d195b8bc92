import type { Operation } from '../../dialects/operation.ts'
import type { AgentRun, Step } from '../../history/step.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Context } from '../detector.ts'
import type { Fields } from '../evidence.ts'
import type { ToolUseOptions } from './options.ts'

/** One call that went wrong through the model's own doing. */
export interface Slip {
  readonly kind: 'unknown_tool' | 'bad_arguments' | 'not_executed'
  readonly tool: string
  readonly step: Step
  /** A sentence without its full stop. */
  readonly what: string
  readonly advice?: string
  readonly evidence: Fields
  /** `doubtful`: the value that was turned away may be the user's. `harmful`: it took effect as it was. */
  readonly weight: 'doubtful' | 'certain' | 'harmful'
}

interface Series {
  readonly onset: Operation
  latest: Slip
  count: number
  inARow: number
  /** Why it is a warning for good. */
  escalation?: string
  endsUnmended: boolean
}

const CONFIDENCE = { info: 0.3, warning: 0.85 }

/** A slip that is mended is `info`. It is a warning when it does harm, keeps coming back, or is never mended. */
export class Slips {
  private readonly series = new Map<string, Series>()
  /** With no successful call since. */
  private readonly unmended = new Set<Series>()

  constructor(private readonly context: Context<ToolUseOptions>) {}

  add(slip: Slip): void {
    const { slips, slips_in_a_row } = this.context.options
    const series = getOrCreate(
      this.series,
      `${slip.kind} ${slip.tool}`,
      (): Series => ({ onset: slip.step.first, latest: slip, count: 0, inARow: 0, endsUnmended: false }),
    )
    // Calls that are made side by side are one attempt.
    if (series.count === 0 || series.latest.step !== slip.step) {
      series.count++
      series.inARow++
    }
    series.latest = slip
    if (slip.weight === 'harmful') series.escalation = ''
    else if (series.inARow >= slips_in_a_row || series.count >= slips)
      series.escalation = ` It has happened ${series.count} times.`
    this.unmended.add(series)
    this.report(series, slip.step.last)
  }

  /** A call has succeeded, so the agent has found a way on. */
  mend(tool: string): void {
    for (const kind of ['unknown_tool', 'bad_arguments', 'not_executed']) {
      const series = this.series.get(`${kind} ${tool}`)
      if (series) series.inARow = 0
    }
    for (const series of this.unmended) {
      if (!series.endsUnmended) continue
      series.endsUnmended = false
      this.report(series, series.latest.step.last)
    }
    this.unmended.clear()
  }

  end({ operation, steps }: AgentRun): void {
    for (const series of this.unmended) {
      const { weight, kind, step } = series.latest
      // A harness that wants the answer now leaves a call unrun on purpose, and says so in a further turn.
      const wasCalledOff = kind === 'not_executed' && step !== steps.at(-1)
      if (series.endsUnmended || weight === 'doubtful' || wasCalledOff) continue
      series.endsUnmended = true
      this.report(series, operation)
    }
  }

  private report({ onset, latest, count, escalation, endsUnmended }: Series, at: Operation): void {
    const { kind, tool, step, what, advice, evidence } = latest
    const ending = escalation ?? (endsUnmended ? ' The turn ended with no call having worked since.' : undefined)
    const severity = ending === undefined ? 'info' : 'warning'
    const message = `At step ${step.index + 1}, ${what}.${ending ?? ''}`
    this.context.report({
      kind,
      severity,
      confidence: CONFIDENCE[severity],
      onset,
      key: `${kind} ${tool}`,
      at,
      subject: tool,
      message,
      advice,
      count,
      evidence,
    })
  }
}
