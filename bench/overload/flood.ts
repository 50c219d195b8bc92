import { setTimeout as sleep } from 'node:timers/promises'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { Random } from '../../test/fuzz/random.ts'
import { Script } from '../../test/support/script.ts'
import { prose } from './prose.ts'
import { check, Subject } from './subject.ts'

const OVERLOAD = 10
const CAPACITY_SECONDS = 20
const CAPACITY_SENDERS = 4
const RUNS_IN_AN_EXPORT = 16
const CALLS_IN_A_RUN = 7
const MAX_OPEN_REQUESTS = 2000
/** Each export has its own number in place of these, in every trace id and every text. */
const ID_SLOT = 'fefefefe'
const TEXT_SLOT = 'QQQQQQQQ'

function offsetsOf(body: Buffer, slot: Buffer): number[] {
  const offsets: number[] = []
  for (let at = body.indexOf(slot); at >= 0; at = body.indexOf(slot, at + slot.length)) offsets.push(at)
  return offsets
}

/** Makes exports of new runs by patching one, since encoding them would take the CPU that `serve` is measured with. */
class Exports {
  readonly spans: number
  readonly template: Buffer
  readonly acknowledged: number[] = []
  readonly statuses: Record<number, number> = {}
  private readonly idOffsets: number[]
  private readonly textOffsets: number[]
  private count = 0

  constructor(private readonly subject: Subject) {
    const random = new Random(1)
    const text = (words: number) => `${TEXT_SLOT} ${prose(random, words)}`
    const spans = Array.from({ length: RUNS_IN_AN_EXPORT }, (_, run) => {
      const script = new Script({ seed: `run ${run}`, usage: [2000, 50] }).user(text(40))
      for (let call = 0; call < CALLS_IN_A_RUN; call++) script.call(`tool_${call}`, { query: text(6) }, text(200))
      return script.say(text(40)).end()
    }).flatMap((run) => run.map((span) => ({ ...span, traceId: `${ID_SLOT}00${span.traceId.slice(10)}` })))
    this.spans = spans.length
    this.template = encodeTraces(spans)
    this.idOffsets = offsetsOf(this.template, Buffer.from(`${ID_SLOT}00`, 'hex'))
    this.textOffsets = offsetsOf(this.template, Buffer.from(TEXT_SLOT))
  }

  async send(): Promise<void> {
    const number = ++this.count
    const body = Buffer.from(this.template)
    for (const at of this.idOffsets) body.writeUInt32BE(number, at)
    for (const at of this.textOffsets) body.write(number.toString(36).padStart(TEXT_SLOT.length, 'x'), at)
    const status = await this.subject.post(body)
    this.statuses[status] = (this.statuses[status] ?? 0) + 1
    if (status === 200) this.acknowledged.push(number)
  }
}

/** Exports a second, from senders that wait for each answer. While the queues still fill, this is too high. */
async function capacityOf(exports: Exports): Promise<number> {
  let isSending = true
  const send = async () => {
    while (isSending) await exports.send()
  }
  const senders = Promise.all(Array.from({ length: CAPACITY_SENDERS }, send))
  await sleep(CAPACITY_SECONDS * 500)
  const before = exports.acknowledged.length
  await sleep(CAPACITY_SECONDS * 500)
  isSending = false
  const rate = (exports.acknowledged.length - before) / (CAPACITY_SECONDS / 2)
  await senders
  return rate
}

/** Sends at a fixed rate, whatever the answers. Gives how many went out. */
async function offer(exports: Exports, perSecond: number, seconds: number): Promise<number> {
  const open = new Set<Promise<unknown>>()
  const startedAt = performance.now()
  let offered = 0
  for (let elapsed = 0; elapsed < seconds; elapsed = (performance.now() - startedAt) / 1000) {
    for (; offered < elapsed * perSecond && open.size < MAX_OPEN_REQUESTS; offered++) {
      const sending = exports.send().then(() => open.delete(sending))
      open.add(sending)
    }
    await sleep(10)
  }
  await Promise.all(open)
  return offered
}

/** Offers ten times what `serve` can take, with its destination down, and then looks for every acknowledged span. */
export function flood(seconds: number, destinationUrl: string): Promise<object> {
  return Subject.during(['--forward', destinationUrl], async (subject) => {
    const exports = new Exports(subject)
    const capacity = await capacityOf(exports)
    const before = exports.acknowledged.length
    const offered = await offer(exports, OVERLOAD * capacity, seconds)
    await subject.checked()
    const peakMb = subject.peakMb()

    const stoppingAt = performance.now()
    check((await subject.serve.stop()) === 0, 'SIGTERM did not end it cleanly')
    const stopSeconds = Math.round((performance.now() - stoppingAt) / 100) / 10
    const wholeExports = async (view: string, traceId: string, spans: string) => {
      const sql = `SELECT substring(${traceId}, 1, 8) AS id FROM ${view} GROUP BY id HAVING ${spans} = ${exports.spans}`
      return new Set((await subject.select<{ id: string }>(sql)).map(({ id }) => Number.parseInt(id, 16)))
    }
    const stored = await wholeExports('otel_traces', 'TraceId', 'count()')
    const checked = await wholeExports('traces', 'trace_id', 'sum(spans)')
    const lost = exports.acknowledged.filter((number) => !stored.has(number)).length
    const unchecked = exports.acknowledged.filter((number) => !checked.has(number)).length
    check(lost === 0, `${lost} acknowledged exports are not stored whole`)
    check(unchecked === 0, `${unchecked} acknowledged exports were not checked`)
    return {
      bytesPerSpan: Math.round(exports.template.length / exports.spans),
      capacitySpansPerSecond: Math.round(capacity * exports.spans),
      offeredSpansPerSecond: Math.round((offered * exports.spans) / seconds),
      takenSpansPerSecond: Math.round(((exports.acknowledged.length - before) * exports.spans) / seconds),
      acknowledgedSpans: exports.acknowledged.length * exports.spans,
      exportsByStatus: exports.statuses,
      lost,
      unchecked,
      peakMb,
      stopSeconds,
    }
  })
}
