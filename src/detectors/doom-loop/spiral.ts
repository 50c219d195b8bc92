import type { ModelOperation } from '../../dialects/operation.ts'
import type { Catalog } from '../../models/types.ts'
import { type Waste, WasteMeter } from '../shared/waste.ts'
import type { Place } from './answer.ts'

/** The extent of one loop, as it grows. */
export class Spiral {
  last: Place
  /** The model calls that it runs through. */
  calls = 1
  steps = 0
  private endInFirstAnswer: number
  private readonly unmetered: ModelOperation[] = []
  private meter: WasteMeter | undefined

  /** `detected` is where it had gone on long enough to be a loop. */
  constructor(
    readonly onset: Place,
    readonly detected: Place,
  ) {
    this.last = onset
    this.endInFirstAnswer = onset.end
  }

  static over(places: readonly Place[], detected = places.at(-1)): Spiral | undefined {
    const [onset] = places
    if (!onset || !detected) return undefined
    const spiral = new Spiral(onset, detected)
    for (const place of places) spiral.extendTo(place)
    return spiral
  }

  /** Whether its answer ends in it. Reasoning that leads to a call has left it, however it reads up to there. */
  get isOpen(): boolean {
    const { answer, end } = this.last
    return (answer.isCutOff || !answer.callsTools) && end >= (answer.thoughts.at(-1)?.end ?? 0)
  }

  extendTo(place: Place): void {
    if (place.answer === this.onset.answer) this.endInFirstAnswer = place.end
    else if (place.answer !== this.last.answer) {
      this.calls++
      this.unmetered.push(place.answer.call)
    }
    this.last = place
    this.steps++
  }

  /** The first call's output from the onset on, and all of each later call. For when an answer has been read whole. */
  waste(catalog: Catalog): Waste {
    if (!this.meter) {
      this.meter = new WasteMeter(catalog)
      const { call, length } = this.onset.answer
      const share = (this.endInFirstAnswer - this.onset.start) / length
      const outputTokens = Math.round(share * this.tokensShownBy(call, catalog))
      this.meter.add(call, { inputTokens: 0, outputTokens })
    }
    for (const call of this.unmetered.splice(0)) this.meter.add(call)
    return this.meter.waste
  }

  /** Reasoning that the provider kept hidden is billed as output, but is no part of the text. */
  private tokensShownBy(call: ModelOperation, catalog: Catalog): number {
    const { outputTokens, reasoningTokens = 0 } = call.usage ?? {}
    if (outputTokens === undefined) return catalog.tokens.inOutput(call) ?? 0
    const showsReasoning = this.onset.answer.writings.some(({ channel }) => channel === 'reasoning')
    return showsReasoning ? outputTokens : Math.max(0, outputTokens - reasoningTokens)
  }
}
