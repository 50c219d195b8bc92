import { execFile } from 'node:child_process'
import { appendFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import type { Random } from '../fuzz/random.ts'
import type { Rig } from './rig.ts'
import { FINAL_STATUSES, type Mood, type StorageProxy } from './servers.ts'

/** Something that is broken for a while. */
export interface Outage {
  readonly name: string
  begin(): unknown
  /** Rises with each request that it fails. */
  hits(): number
  end(): unknown
}

const run = promisify(execFile)
/** The empty name stands for all. */
const TABLES = ['', 'sw_spans', 'sw_spans', 'sw_findings', 'sw_traces', 'sw_outbox', 'sw_checkpoints']
const BALLAST = Buffer.alloc(4 * 1024 * 1024)

function moody(name: string, server: Pick<StorageProxy, 'mood' | 'failed'>, mood: Mood, prepare = () => {}): Outage {
  return {
    name,
    begin() {
      prepare()
      server.mood = mood
    },
    hits: () => server.failed,
    end() {
      server.mood = 'well'
    },
  }
}

function fullDisk(rig: Rig): Outage {
  const ballast = join(rig.folder, 'ballast')
  let filling: Promise<void>
  let isFilling = false
  // ClickHouse frees room as it goes, so the disk is topped up.
  const fill = async () => {
    while (isFilling) await appendFile(ballast, BALLAST).catch(() => {})
  }
  return {
    name: 'disk full',
    begin() {
      isFilling = true
      filling = fill()
    },
    hits: () => rig.ledger.refusals,
    async end() {
      isFilling = false
      await filling
      await rm(ballast)
    },
  }
}

function fileSizeLimit(rig: Rig): Outage {
  const limitTo = async (bytes: string) => {
    const { pid, exitCode, signalCode } = rig.serve.child
    if (exitCode === null && signalCode === null) await run('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`])
  }
  return {
    name: 'files cannot grow',
    begin: () => limitTo('100'),
    hits: () => rig.ledger.refusals,
    end: () => limitTo('unlimited'),
  }
}

export function outagesOf(rig: Rig, random: Random): Outage[] {
  const { destination, listener, clickhouse, options } = rig
  const outages = [
    moody('destination refuses', destination, 'refusing'),
    moody("destination's answers lost", destination, 'mute'),
    moody('destination denies', destination, 'denying', () => {
      destination.denial = random.pick(FINAL_STATUSES)
    }),
    moody('destination limits', destination, 'limiting'),
    moody('destination crawls', destination, 'crawling'),
    moody('webhook denies', listener, 'denying'),
    moody("webhook's answers lost", listener, 'mute'),
  ]
  if (!clickhouse) {
    if (options.smallDisk) return [...outages, fullDisk(rig)]
    return process.platform === 'linux' ? [...outages, fileSizeLimit(rig)] : outages
  }
  const { server, proxy } = clickhouse
  const pickTable = () => {
    proxy.table = random.pick(TABLES)
  }
  return [
    ...outages,
    moody('writes refused', proxy, 'refusing', pickTable),
    moody("writes' answers lost", proxy, 'mute', pickTable),
    {
      ...moody('reads lag', proxy, 'lagging', pickTable),
      // A write that was acknowledged must be made before ClickHouse can be killed.
      async end() {
        proxy.mood = 'well'
        await proxy.caughtUp()
      },
    },
    { name: 'ClickHouse killed', begin: () => server.kill(), hits: () => proxy.failed, end: () => server.resume() },
  ]
}
