import { agentTraffic, SHAPES } from '../traffic/index.ts'
import { figure, median, spread } from './figures.ts'
import { bytesIn, encodeExports, flood, spansIn } from './load.ts'
import type { Side } from './sides/process.ts'

export type Size = keyof typeof SHAPES

/** Floods one side in rounds, and times each from the first byte sent until the last span is finished. */
export class Meter {
  /** Spans a second. */
  readonly rates: number[] = []
  spans = 0
  otlpBytes = 0
  private readonly cpuMs: number[] = []
  private rounds = 0

  constructor(
    private readonly side: Side,
    private readonly size: Size,
    private readonly runs: number,
  ) {}

  get text(): string {
    const peak = figure(this.side.process.peakMegabytes)
    return `${spread(this.rates)}; ${figure(median(this.cpuMs))} ms CPU a span; ${peak} MB`
  }

  /** The first round is not counted: Node compiles the hot code during it. */
  async round(): Promise<void> {
    const { side, size } = this
    const exports = encodeExports(agentTraffic(`${size}/${this.rounds}`, SHAPES[size], Math.ceil(this.runs)))
    const spans = spansIn(exports)
    this.spans += spans
    this.otlpBytes += bytesIn(exports)
    const [start, cpuBefore] = [performance.now(), side.process.cpuSeconds]
    await flood(side.url, exports)
    await side.finished(this.spans)
    const rate = (1000 * spans) / (performance.now() - start)
    await side.process.quiet()
    if (this.rounds++ === 0) return
    this.rates.push(rate)
    this.cpuMs.push((1000 * (side.process.cpuSeconds - cpuBefore)) / spans)
  }
}

/** The meters take turns. */
export async function runRounds(meters: readonly Meter[], repeats: number): Promise<void> {
  for (let round = 0; round <= repeats; round++) for (const meter of meters) await meter.round()
}
