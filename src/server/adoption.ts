import { randomUUID } from 'node:crypto'
import type { Output } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import type { Announcer } from './announcer.ts'
import type { Recovery } from './recovery.ts'

export interface AdoptionParts {
  readonly store: Store
  readonly node: string
  readonly outputs: readonly Output[]
  readonly recovery: Recovery
  readonly announcer: Announcer
  readonly background: Background
  readonly afterMs: number
}

const HEARTBEAT = 'alive/'
/** Holds the last heartbeat of a node whose work was taken over. */
const ADOPTED = 'adopted/'
const BEATS_IN_A_SILENCE = 20

/**
 * Takes over the unfinished work and the undelivered items of a process that has gone for good. It takes no lock:
 * if the other was only cut off, some of the work is done twice, with the same result.
 */
export class Adoption {
  /** Silence is counted in looks that succeeded, so neither clocks nor an outage of storage make a node seem dead. */
  private readonly heard = new Map<string, { beat: string; silentLooks: number }>()

  constructor(private readonly parts: AdoptionParts) {}

  async start(): Promise<void> {
    const { background, afterMs } = this.parts
    await this.beat()
    background.every(afterMs / BEATS_IN_A_SILENCE, () => background.persist(() => this.beat()))
    background.every(afterMs / BEATS_IN_A_SILENCE, () => this.look())
  }

  private beat(): Promise<void> {
    return this.parts.store.checkpoints.set(HEARTBEAT + this.parts.node, randomUUID())
  }

  private async look(): Promise<void> {
    const { store, node, background } = this.parts
    const [beats, adopted] = await background.persist(() =>
      Promise.all([store.checkpoints.under(HEARTBEAT), store.checkpoints.under(ADOPTED)]),
    )
    // While its own heartbeat does not get through, the others' silence says nothing.
    if (beats.get(node) === this.heard.get(node)?.beat) return
    for (const [name, beat] of beats) {
      const last = this.heard.get(name)
      if (adopted.get(name) === beat) this.heard.delete(name)
      else this.heard.set(name, { beat, silentLooks: last?.beat === beat ? last.silentLooks + 1 : 0 })
    }
    const silent = new Map([...this.heard].filter(([, { silentLooks }]) => silentLooks >= BEATS_IN_A_SILENCE))
    const [firstAlive] = [...this.heard.keys()].filter((name) => !silent.has(name)).sort()
    if (firstAlive === node) for (const [name, { beat }] of silent) await this.adopt(name, beat)
  }

  private async adopt(node: string, lastBeat: string): Promise<void> {
    const { store, outputs, recovery, announcer, background } = this.parts
    for (const output of outputs) await output.adopt?.(node)
    await announcer.finishFor(node)
    await recovery.finishFor(node)
    await background.persist(() => store.checkpoints.set(ADOPTED + node, lastBeat))
    background.logger.info(`Took over what ${node} had left, since it has gone silent.`)
  }
}
