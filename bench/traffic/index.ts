import { sizeOfSpan } from '../../src/otlp/size.ts'
import type { Span } from '../../src/otlp/types.ts'
import { agentRun, type RunShape } from './run.ts'
import { Writer } from './writer.ts'

/** By the mean size of a span in OTLP. Most of that is the history which each model call sends again. */
export const SHAPES = {
  '1 KB': { turns: 3, resultBytes: 60 },
  '10 KB': { turns: 15, resultBytes: 1800 },
  '100 KB': { turns: 40, resultBytes: 8700 },
} satisfies Record<string, RunShape>

const RUNS_AT_ONCE = 200
/** The OpenTelemetry SDKs' default. */
const MAX_EXPORT_SPANS = 512
/** About the default limit of a gRPC receiver. */
const MAX_EXPORT_BYTES = 4_000_000

/** The spans of `count` runs, interleaved. No two seeds share any text but the system prompt. */
export function* agentTraffic(seed: string, shape: RunShape, count: number, atOnce = RUNS_AT_ONCE): Generator<Span> {
  const chooser = new Writer(seed)
  const going: Generator<Span, void>[] = []
  for (let started = 0; started < count || going.length > 0; ) {
    if (started < count && going.length < atOnce) going.push(agentRun(`${seed}/${started++}`, shape))
    const slot = chooser.below(going.length)
    const next = going[slot].next()
    if (next.done) going.splice(slot, 1)
    else yield next.value
  }
}

/** Without end. Runs begin at an even pace, so once the first have ended, some are at every stage. */
export function* steadyTraffic(seed: string, shape: RunShape, atOnce = RUNS_AT_ONCE): Generator<Span> {
  const chooser = new Writer(seed)
  const going: Generator<Span, void>[] = []
  for (let turn = 0; ; turn++) {
    if (turn % (spansInRun(shape) + 1) === 0) going.push(agentRun(`${seed}/${turn}`, shape))
    const slot = chooser.below(Math.max(atOnce, going.length))
    const next = going[slot]?.next()
    if (next?.done) going.splice(slot, 1)
    else if (next) yield next.value
  }
}

export const spansInRun = ({ turns }: RunShape): number => 2 * turns + 2

export function* inExports(spans: Iterable<Span>, maxSpans = MAX_EXPORT_SPANS): Generator<Span[]> {
  let batch: Span[] = []
  let bytes = 0
  for (const span of spans) {
    batch.push(span)
    bytes += sizeOfSpan(span)
    if (batch.length < maxSpans && bytes < MAX_EXPORT_BYTES) continue
    yield batch
    batch = []
    bytes = 0
  }
  if (batch.length > 0) yield batch
}
