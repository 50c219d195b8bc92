import type { Operation } from '../../dialects/operation.ts'
import { formatCount } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { evidenceOf } from '../evidence.ts'
import { WasteMeter } from '../shared/waste.ts'
import type { Options } from './options.ts'
import type { Team } from './team.ts'

const CONFIDENCE = 0.8
/** One lead's wide fan-out is more often planned than a tree is. */
const FLAT_FACTOR = 2
const CRITICAL_FACTOR = 10
const MAX_POINTS = 32

/** Counts the sub-agents of one trace. */
export class Swarm {
  private most = 0
  /** The count at every `stride`th model call. */
  private counts: number[] = []
  private stride = 1
  private calls = 0
  private over: { readonly onset: Operation; readonly meter: WasteMeter } | undefined

  constructor(
    private readonly context: Context<Options>,
    private readonly team: Team,
  ) {}

  add(operation: Operation): void {
    const { context, team } = this
    const hasGrown = team.subAgents > this.most
    if (hasGrown) this.most = team.subAgents
    if (operation.kind === 'model') this.sample()
    const { most } = this
    const isTree = team.generations > 1
    const limit = context.options.max_agents * (isTree ? 1 : FLAT_FACTOR)
    if (most <= limit || (this.over && !hasGrown && operation.kind !== 'model')) return
    this.over ??= { onset: operation, meter: new WasteMeter(context.catalog) }
    this.over.meter.add(operation)
    const nesting = isTree ? `, ${team.generations} levels deep` : ''
    context.report({
      kind: 'swarm',
      severity: most > CRITICAL_FACTOR * context.options.max_agents ? 'critical' : 'warning',
      confidence: CONFIDENCE,
      onset: this.over.onset,
      key: 'swarm',
      at: operation,
      count: most,
      message: `The run has started ${formatCount(most)} sub-agents${nesting}, over the limit of ${formatCount(limit)}.`,
      evidence: evidenceOf('series', { values: [...this.counts, most], per: 'trace', sub_agents: most, limit }),
      ...this.over.meter.waste,
    })
  }

  private sample(): void {
    if (this.calls++ % this.stride === 0) this.counts.push(this.most)
    if (this.counts.length < MAX_POINTS) return
    this.counts = this.counts.filter((_, index) => index % 2 === 0)
    this.stride *= 2
  }
}
