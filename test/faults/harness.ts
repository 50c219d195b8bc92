import { randomBytes } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { openStore } from '../../src/store/index.ts'
import { Random } from '../fuzz/random.ts'
import { makeSpan } from '../support/script.ts'
import { readMetric } from '../support/serve-process.ts'
import { type Outage, outagesOf } from './faults.ts'
import { Rig, type RigOptions } from './rig.ts'
import { isPoison } from './servers.ts'
import { type Verdict, verify } from './verify.ts'
import { workload } from './workload.ts'

export interface FaultOptions extends RigOptions {
  readonly faults: number
  readonly seed: number
  onFault?(name: string, count: number): void
}

export interface FaultReport extends Verdict {
  /** By kind. A fault hit if it failed a request, or stopped `serve` with acknowledged spans still to be forwarded. */
  readonly faults: Record<string, { made: number; hit: number }>
}

const SENDERS = 3
const PAUSE_MS = 80
const POLL_MS = 20
const LONGEST_SPELL_MS = 800
const WAIT_FOR_A_HIT_MS = 60_000
const TRICKLE_MS = 300
const FURTHER_TURNS = 2
const PATIENCE_MS = 120_000
const WORK_IN_HAND = ['spanwatch_lag_seconds', 'spanwatch_forward_backlog', 'spanwatch_model_backlog']

async function until(isDone: () => boolean | Promise<boolean>, patienceMs = PATIENCE_MS): Promise<boolean> {
  for (const deadline = performance.now() + patienceMs; performance.now() < deadline; await sleep(POLL_MS))
    if (await isDone()) return true
  return false
}

class Harness {
  readonly faults: FaultReport['faults'] = {}
  isLoading = true
  private made = 0
  private readonly random: Random

  constructor(
    private readonly rig: Rig,
    private readonly options: FaultOptions,
  ) {
    this.random = new Random(options.seed)
  }

  /** One export in twenty is never tried again, as with an exporter that gives up. */
  async load(): Promise<void> {
    const random = new Random(this.options.seed + 1)
    const exports = workload(random)
    const send = async () => {
      for (; this.isLoading; await sleep(PAUSE_MS))
        await this.rig.ledger.export(exports.next().value, { retries: !random.oneIn(20) })
    }
    await Promise.all(Array.from({ length: SENDERS }, send))
  }

  /** Every kind takes its turn before any comes again. */
  async breakThings(): Promise<void> {
    const outages = outagesOf(this.rig, this.random)
    const kinds = [
      () => this.restart('SIGKILL'),
      () => this.restart('SIGTERM'),
      ...outages.map((outage) => () => this.suffer(outage)),
    ]
    for (let due: typeof kinds = []; this.made < this.options.faults; ) {
      if (due.length === 0) due = [...kinds]
      await this.recovered()
      await sleep(this.random.below(LONGEST_SPELL_MS))
      await due.splice(this.random.below(due.length), 1)[0]?.()
    }
    // Timing decides whether a fault hits, so one that has not gets further turns.
    const { keys, copies } = this.rig.destination
    const hasMissed = ({ name }: Outage): boolean =>
      this.faults[name]?.hit === 0 ||
      (name === "destination's answers lost" && [...keys].every((key) => [...copies.get(key)].length === 1))
    for (const outage of outages)
      for (let turn = 0; turn < FURTHER_TURNS && hasMissed(outage); turn++) {
        await this.recovered()
        await this.suffer(outage)
      }
    await this.recovered()
  }

  /** Ingest must come back by itself. */
  private async recovered(): Promise<void> {
    const { acknowledged } = this.rig.ledger
    const before = acknowledged.size
    if (!(await until(() => acknowledged.size > before))) throw new Error(`Ingest did not resume:\n${this.rig.log}`)
  }

  private async restart(signal: NodeJS.Signals): Promise<void> {
    await this.stop(signal)
    await this.rig.startServe()
  }

  private async stop(signal: NodeJS.Signals): Promise<void> {
    const { ledger, destination, serve } = this.rig
    const hasWork = [...ledger.acknowledged].some(
      (key) => !destination.keys.has(key) && !isPoison(ledger.sent.get(key)),
    )
    const code = await serve.stop(signal)
    if (signal === 'SIGTERM' && code !== 0) ledger.problems.push(`SIGTERM gave the exit code ${code}`)
    this.count(`serve: ${signal}`, hasWork)
  }

  /** Now and then `serve` is killed in the middle of it. */
  private async suffer(outage: Outage): Promise<void> {
    const before = outage.hits()
    await outage.begin()
    this.count(outage.name, await until(() => outage.hits() > before, WAIT_FOR_A_HIT_MS))
    await sleep(this.random.below(LONGEST_SPELL_MS))
    const kills = this.random.oneIn(3)
    if (kills) await this.stop('SIGKILL')
    await outage.end()
    if (kills) await this.rig.startServe()
  }

  private count(name: string, hasHit: boolean): void {
    const { made, hit } = this.faults[name] ?? { made: 0, hit: 0 }
    this.faults[name] = { made: made + 1, hit: hit + Number(hasHit) }
    this.made++
    this.options.onFault?.(name, this.made)
  }
}

async function judge(rig: Rig): Promise<Verdict> {
  const store = await openStore({ ...rig.storage, role: 'guest' })
  try {
    let lastBacklog = 0
    const isIdle = async () => {
      const values = await Promise.all(WORK_IN_HAND.map((name) => readMetric(rig.addresses.pageUrl, name)))
      const [lag, backlog] = values
      // A span that the destination never takes is told from an outage only by others that get through.
      const isStuck = lag === 0 && backlog > 0 && backlog === lastBacklog
      lastBacklog = backlog
      if (isStuck) await rig.ledger.export([makeSpan({ traceId: randomBytes(16).toString('hex') })], { retries: true })
      if (backlog > 0) await sleep(TRICKLE_MS)
      return values.every((value) => value === 0) && (await store.traces.pending({}, 1)).length === 0
    }
    if (!(await until(isIdle, 2 * PATIENCE_MS))) {
      const left = WORK_IN_HAND.map(async (name) => `${name} ${await readMetric(rig.addresses.pageUrl, name)}`)
      rig.ledger.problems.push(`serve never finished its work (${await Promise.all(left)}):\n${rig.log.slice(-1000)}`)
    }
    if (rig.log.includes('Background work failed')) rig.ledger.problems.push(`serve logged a failure:\n${rig.log}`)
    // An incident's span is held until the incident is over, which no metric shows.
    let verdict: Verdict
    await until(async () => {
      verdict = await verify(store, rig)
      return (await isIdle()) && !verdict.problems.some((problem) => problem.includes('incidents without a span'))
    }, PATIENCE_MS)
    return verdict
  } finally {
    await store.close()
  }
}

/** Sends spans while it breaks things, and then checks every promise against its own ledger. */
export async function runFaults(options: FaultOptions): Promise<FaultReport> {
  const rig = new Rig(options)
  const harness = new Harness(rig, options)
  try {
    await rig.open()
    const loading = harness.load()
    await harness.breakThings()
    harness.isLoading = false
    await loading
    return { faults: harness.faults, ...(await judge(rig)) }
  } finally {
    harness.isLoading = false
    rig.ledger.isClosed = true
    await rig.close()
  }
}
