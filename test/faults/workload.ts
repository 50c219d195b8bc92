import type { Span } from '../../src/otlp/types.ts'
import type { Random } from '../fuzz/random.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { makeSpan, Script } from '../support/script.ts'
import { poisonSpans } from './poison.ts'

const RUNS_AT_ONCE = 10
const BATCHES_REMEMBERED = 200
const EXPORTS_TO_A_POISON = 40
const SERVICES = ['shop', 'desk', 'search']

function conversation(random: Random, seed: string, service: string): Span[] {
  const script = new Script({ seed, service, conversation: seed, usage: [900, 40] })
  const isStuck = random.oneIn(2)
  for (let turn = 0, turns = 2 + random.below(4); turn < turns; turn++) {
    if (turn > 0) script.nextTrace()
    const order = isStuck ? 7 : turn
    script.user(`Where is order ${order}?`)
    for (let call = 0, calls = isStuck ? 1 + random.below(3) : 1; call < calls; call++)
      script.call('search_orders', { id: order }, isStuck ? 'No results.' : `Order ${order} left the depot.`)
    script.say(isStuck ? 'I could not find it.' : `Order ${order} is on its way.`)
  }
  return script.end()
}

/** Looks like a loop until its middle arrives, so shuffling makes findings that must be retracted. */
function nearMiss(seed: string, service: string): Span[] {
  const script = new Script({ seed, service, resend: false }).user('Make the tests pass.')
  for (let round = 0; round < 4; round++) {
    script.call('run_tests', {}, '1 failed.')
    script.call('edit_file', { path: `part${round}.py` }, `Rewrote part${round}.py.`)
  }
  return script.end()
}

function makeRun(random: Random, seed: string): Span[] {
  const service = random.pick(SERVICES)
  const makers = [
    () => loopingRun(3 + random.below(12), { seed, service }).end(),
    () => healthyRun({ seed, service }).end(),
    () => conversation(random, seed, service),
    () => nearMiss(seed, service),
    () => [makeSpan({ traceId: new Script({ seed }).traceId, name: 'GET /health' })],
  ]
  const spans = random.pick(makers)()
  return random.oneIn(2) ? spans : spans.toSorted((a, b) => a.spanId.localeCompare(b.spanId))
}

/** Endless exports, each with a few spans of several runs. Half of the runs are out of order, and some exports repeat. */
export function* workload(random: Random): Generator<Span[], never> {
  const open: Span[][] = []
  const earlier: Span[][] = []
  for (let runs = 0; ; ) {
    if (earlier.length > 0 && random.oneIn(10)) yield random.pick(earlier)
    const batch = random.oneIn(EXPORTS_TO_A_POISON) ? poisonSpans(random, `poison ${runs++}`) : []
    for (let parts = 1 + random.below(4); parts > 0; parts--) {
      while (open.length < RUNS_AT_ONCE) open.push(makeRun(random, `run ${runs++}`))
      const run = random.pick(open)
      batch.push(...run.splice(0, 1 + random.below(8)))
      if (run.length === 0) open.splice(open.indexOf(run), 1)
    }
    if (earlier.push(batch) > BATCHES_REMEMBERED) earlier.shift()
    yield batch
  }
}
