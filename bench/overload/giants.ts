import { setTimeout as sleep } from 'node:timers/promises'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import type { Span } from '../../src/otlp/types.ts'
import { Random } from '../../test/fuzz/random.ts'
import { loopingRun } from '../../test/support/runs.ts'
import { Script } from '../../test/support/script.ts'
import { prose } from './prose.ts'
import { check, Subject } from './subject.ts'

const SPANS_IN_AN_EXPORT = 500
const PROBE_INTERVAL_MS = 500
const PROBE_PATIENCE_MS = 60_000
const SENDING_PATIENCE_MS = 10 * 60_000

/** Each yields its exports. */
export const GIANTS: Record<string, (random: Random) => Generator<Span[]>> = {
  *'long-run'(random) {
    const script = new Script({ resend: false, usage: [2000, 50] }).user('Go through every order.')
    for (let call = 0; call < 50_000; call++) {
      script.call('read_order', { id: call }, prose(random, 40))
      if (script.spans.length >= SPANS_IN_AN_EXPORT) yield script.spans.splice(0)
    }
    yield script.end()
  },
  *'million-tokens'(random) {
    const script = new Script().user(prose(random, 1_000_000))
    for (let call = 0; call < 40; call++)
      yield script.call('read_order', { id: call }, prose(random, 40)).spans.splice(0)
    yield script.end()
  },
  *'endless-conversation'(random) {
    const script = new Script({ conversation: 'default', resend: false, usage: [2000, 50] })
    for (let turn = 0; turn < 20_000; turn++) {
      script.user(prose(random, 20)).call('read_order', { id: turn }, prose(random, 40)).say(prose(random, 20))
      if (script.nextTrace().spans.length >= SPANS_IN_AN_EXPORT) yield script.spans.splice(0)
    }
    yield script.spans
  },
}

async function deliver(subject: Subject, spans: readonly Span[], deadline: number): Promise<void> {
  const body = encodeTraces(spans)
  while ((await subject.post(body)) !== 200) {
    if (Date.now() > deadline) throw new Error('serve takes no more')
    await sleep(PROBE_INTERVAL_MS)
  }
}

/** The time from sending a small looping run until its finding is printed. */
async function probe(subject: Subject, seed: string): Promise<number> {
  const script = loopingRun(3, { seed, service: 'neighbour' })
  const sentAt = Date.now()
  const deadline = sentAt + PROBE_PATIENCE_MS
  await deliver(subject, script.end(), deadline)
  while (!subject.serve.output.stdout.includes(script.traceId) && Date.now() < deadline) await sleep(20)
  return Date.now() - sentAt
}

/** Sends one outsized run as fast as it is taken, and times the findings of small runs beside it. */
export function besideGiant(name: string): Promise<object> {
  return Subject.during([], async (subject) => {
    const startedAt = Date.now()
    const probes: Promise<number>[] = []
    const timer = setInterval(() => probes.push(probe(subject, `probe ${probes.length}`)), PROBE_INTERVAL_MS)
    let sent = 0
    try {
      for (const spans of GIANTS[name](new Random(1))) {
        await deliver(subject, spans, startedAt + SENDING_PATIENCE_MS)
        sent += spans.length
      }
      await subject.checked()
    } finally {
      clearInterval(timer)
    }
    const seconds = Math.round((Date.now() - startedAt) / 1000)
    const waits = (await Promise.all(probes)).sort((a, b) => a - b)
    const [row] = await subject.select<{ spans: number }>(
      "SELECT sum(spans) AS spans FROM traces WHERE service != 'neighbour'",
    )
    check(row.spans === sent, `${row.spans} of ${sent} spans were checked`)
    check(
      waits.every((ms) => ms < PROBE_PATIENCE_MS),
      'a small run was starved',
    )
    const [medianMs, worstMs] = [waits[waits.length >> 1], waits.at(-1)]
    return { spans: sent, seconds, smallRuns: waits.length, medianMs, worstMs, peakMb: subject.peakMb() }
  })
}
