import type { AnnotatedCall } from '../../../annotations/call.ts'
import type { Annotations } from '../../../annotations/index.ts'
import { partsOf, textOf } from '../../../dialects/message-text.ts'
import type { ModelOperation } from '../../../dialects/operation.ts'
import { digest } from '../../../support/hash.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import { toMs } from '../../../support/time.ts'
import type { Context } from '../../detector.ts'
import type { LoopOptions } from '../options.ts'
import type { Marker } from '../progress/marker.ts'
import { Rounds } from '../rules/rounds.ts'
import type { Sighting } from '../rules/rule.ts'
import { REMARK_LENGTH } from './invocations.ts'

/** The one call that a model asks for, where it does nothing else but remark on it. */
export function loneCallOf(model: ModelOperation, annotations: Annotations): AnnotatedCall | undefined {
  const calls = annotations.callsIn(model)
  return calls.length === 1 && (textOf(model.output)?.length ?? 0) <= REMARK_LENGTH ? calls[0] : undefined
}

/**
 * Agents that do nothing but pass a task on, seen in their model calls. Where each runs inside the one before, none
 * of their own spans arrives while the loop lasts.
 */
export class Handoffs {
  private readonly rounds: Rounds<Marker>
  private previous: ModelOperation | undefined
  private position = 0
  private lastNews = -1

  constructor(private readonly context: Context<LoopOptions>) {
    this.rounds = new Rounds(context.options.cycles)
  }

  /** Gives a marker if the call was a hand-off. */
  add(model: ModelOperation): { marker: Marker; sighting?: Sighting<Marker> } | undefined {
    const { previous } = this
    this.previous = model
    const call = loneCallOf(model, this.context.annotations)
    const onlyPassesOn = call?.purpose === 'handoff'
    if (!onlyPassesOn || !previous || !this.takesOver(previous, model)) {
      this.rounds.reset()
      this.lastNews = this.position
    }
    if (!onlyPassesOn) return undefined

    const position = this.position++
    const label = `hand-off ${formatCount(position + 1)}`
    const marker = {
      position,
      first: model,
      at: model,
      spanIds: [model.spanId],
      billed: [model],
      label,
      lastNews: this.lastNews,
    }
    const request = call.action.key ?? call.name
    const cycle = this.rounds.add(marker, request && digest(`${model.agentName ?? ''}\n${request}`))
    if (!cycle || cycle.period === 1) return { marker }
    const { items, period, rounds: count } = cycle
    const summary = `${formatCount(period)} agents passed the same task round ${formatCount(count)} times`
    const sample = excerpt(`${call.name} ${call.arguments ?? ''}`)
    return {
      marker,
      sighting: { kind: 'delegation', tier: 'structure', items, period, count, summary, subject: call.name, sample },
    }
  }

  /** Whether another agent speaks next, at once. One agent that calls on several others is no hand-off loop. */
  private takesOver(previous: ModelOperation, model: ModelOperation): boolean {
    const speakerOf = ({ agentName, parentSpanId, instructions, input }: ModelOperation) =>
      [agentName ?? parentSpanId, instructions ?? (input?.[0]?.role === 'system' ? input[0].hash : '')].join('\n')
    const paused = toMs(model.startNs - previous.endNs) >= this.context.options.pause_seconds * 1000
    return (
      !paused &&
      !this.context.options.ignore_tools.includes(partsOf(model.output, 'tool_call')[0]?.name ?? '') &&
      speakerOf(previous) !== speakerOf(model)
    )
  }
}
