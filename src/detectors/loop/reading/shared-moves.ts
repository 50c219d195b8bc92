import type { Operation } from '../../../dialects/operation.ts'
import type { Step } from '../../../history/step.ts'
import type { LoopOptions } from '../options.ts'
import type { Move } from './move.ts'
import { MoveReader } from './move-reader.ts'

interface Reading {
  readonly options: LoopOptions
  readonly reader: MoveReader
  /** What each step so far gave. */
  readonly moves: Move[][]
}

/** By a history's first step, which is a new object whenever its past changes. */
const readings = new WeakMap<Step, Reading>()

/** A `MoveReader` for checks that walk the same history at their own pace. Whichever is ahead does the reading. */
export class SharedMoves {
  private reading: Reading | undefined
  private sinceLastStep: Operation[] = []

  constructor(private readonly options: LoopOptions) {}

  observe(operation: Operation): void {
    this.sinceLastStep.push(operation)
  }

  read(step: Step): Move[] {
    this.reading ??= this.join(step)
    const { reader, moves } = this.reading
    const operations = this.sinceLastStep
    this.sinceLastStep = []
    const known = moves[step.index]
    if (known) return known
    for (const operation of operations) reader.observe(operation)
    const fresh = reader.read(step)
    moves[step.index] = fresh
    return fresh
  }

  private join(first: Step): Reading {
    const { options } = this
    const known = readings.get(first)
    if (known?.options === options) return known
    const reading = { options, reader: new MoveReader(options), moves: [] }
    readings.set(first, reading)
    return reading
  }
}
