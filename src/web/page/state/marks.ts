import { signal } from '@preact/signals'
import type { MarkChange } from '../../api/marks.ts'
import { request } from './api.ts'
import { lastChange } from './live.ts'

export interface Marking {
  readonly findingId: string
  readonly change: MarkChange
  /** What it does, as in "Marked wrong". */
  readonly done: string
  /** The change that takes it back. */
  readonly undo: MarkChange
}

const UNDO_MS = 20_000

export const lastMarking = signal<Marking | undefined>(undefined)

async function save(findingId: string, change: MarkChange): Promise<void> {
  const headers = { 'content-type': 'application/json' }
  await request(`findings/${findingId}/mark`, { method: 'PUT', headers, body: JSON.stringify(change) })
  lastChange.value = { to: 'mark' }
}

function forget(marking: Marking): void {
  if (lastMarking.value === marking) lastMarking.value = undefined
}

export async function mark(marking: Marking): Promise<void> {
  await save(marking.findingId, marking.change)
  lastMarking.value = marking
  setTimeout(() => forget(marking), UNDO_MS)
}

export async function undo(marking: Marking): Promise<void> {
  await save(marking.findingId, marking.undo)
  forget(marking)
}
