import type { Operation } from '../../../dialects/operation.ts'
import type { Caches } from '../../../support/caches.ts'
import { leavesOf } from '../../../text/leaves.ts'
import { isNoiseKey } from '../../../text/volatile.ts'

/** Follows the state that an application reports, in which progress can show that the calls do not. */
export class StateProgress {
  private readonly values = new Map<string, string>()
  private moved = false

  constructor(
    private readonly allowedChanges: number,
    private readonly caches: Caches,
  ) {}

  observe(operation: Operation): void {
    const state = operation.signals?.state
    if (!state) return
    const isFirst = this.values.size === 0
    let changes = 0
    for (const { path, key, text } of leavesOf(state.value) ?? []) {
      // A graph's state holds the conversation, which grows in a loop as well.
      if (isNoiseKey(key, this.caches) || path.startsWith('.messages.')) continue
      const before = this.values.get(path)
      if (before === undefined && !isFirst) this.moved = true
      if (before !== undefined && before !== text) changes++
      this.values.set(path, text)
    }
    if (changes > this.allowedChanges) this.moved = true
  }

  /** Whether the state has moved since this was last asked. */
  take(): boolean {
    const { moved } = this
    this.moved = false
    return moved
  }
}
