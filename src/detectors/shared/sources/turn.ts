import type { AnnotatedCall } from '../../../annotations/call.ts'
import { wasSpared } from '../../../annotations/refusal.ts'
import { flatMap } from '../../../support/arrays.ts'
import type { Caches } from '../../../support/caches.ts'
import { passagesOf } from '../../../text/passages.ts'
import type { Place } from './source-index.ts'

/** A call of the turn. Few answers need its outcome, so that is worked out on request. */
export interface TurnCall {
  readonly spanId: string
  read(): AnnotatedCall | undefined
}

/** With more, the agent has done work of its own, and its answer is no mere report of a result. */
export const MAX_CALLS = 8
const MAX_RESULTS_LENGTH = 6000

/** The calls that were made since the answer before. */
export class Turn {
  #places: readonly Place[] | undefined

  constructor(
    private readonly made: readonly TurnCall[],
    private readonly caches: Caches,
  ) {}

  /** The last call that failed or found nothing, and that no later call of its tool made good. */
  get failure(): AnnotatedCall | undefined {
    const calls = this.#calls().map(({ call }) => call)
    return calls.findLast(
      (call, index) =>
        gaveNothing(call) && !calls.slice(index).some((later) => later.name === call.name && !gaveNothing(later)),
    )
  }

  /** Every call failed or found nothing. */
  get isFruitless(): boolean {
    const calls = this.#calls().filter(({ call }) => call.purpose !== 'note')
    return calls.length > 0 && calls.every(({ call }) => gaveNothing(call))
  }

  get onlyReads(): boolean {
    return this.#calls().every(({ call }) => call.effect === 'reads')
  }

  /** The passages of its results, where those are few and short enough for an answer to be a report of them. */
  get places(): readonly Place[] {
    this.#places ??= this.#readPlaces()
    return this.#places
  }

  #readPlaces(): Place[] {
    const results = this.#calls().filter(({ call }) => !gaveNothing(call))
    if (results.reduce((sum, { call }) => sum + (call.content?.text.length ?? 0), 0) > MAX_RESULTS_LENGTH) return []
    return flatMap(results, ({ call, spanId }) => {
      const source = { origin: 'tool', name: call.name, spanId, text: call.content?.text ?? '' } as const
      return passagesOf(source.text, this.caches).map((passage, order) => ({ passage, source, order }))
    })
  }

  #calls(): { call: AnnotatedCall; spanId: string }[] {
    return flatMap(this.made.length > MAX_CALLS ? [] : this.made, ({ read, spanId }) => {
      const call = read()
      return call && call.purpose !== 'answer' && !wasSpared(call) ? [{ call, spanId }] : []
    })
  }
}

function gaveNothing({ outcome, isEmpty }: AnnotatedCall): boolean {
  return isEmpty || outcome === 'failed' || outcome === 'refused'
}
