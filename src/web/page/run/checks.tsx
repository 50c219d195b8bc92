import type { VNode } from 'preact'
import { type CheckStatus, NOTHING_TO_CHECK, type TraceSummary } from '../../../findings/trace-summary.ts'
import { Panel } from '../parts/panel.tsx'

const LABELS: Record<CheckStatus, string> = {
  checked: 'checked',
  partial: 'in part',
  pending: 'catching up',
  no_data: 'no data',
  no_model: 'no model',
  disabled: 'off',
  error: 'failed',
}

export function Checks({ trace, isOneOfMany }: { trace: TraceSummary; isOneOfMany: boolean }): VNode {
  const all = Object.entries(trace.checks).map(([name, status]) => ({
    name,
    status,
    note: trace.check_notes[name] ?? '',
  }))
  const checked = all.filter(({ status }) => status === 'checked').map(({ name }) => name)
  // What was there and could not be checked comes before what was not there at all.
  const isIdle = ({ note }: { note: string }) => Number(note.startsWith(NOTHING_TO_CHECK))
  const gaps = all.filter(({ status }) => status !== 'checked').sort((a, b) => isIdle(a) - isIdle(b))
  return (
    <Panel
      title="Checks"
      aside={`${checked.length} of ${all.length} ran in full${isOneOfMany ? ' on this trace' : ''}`}
    >
      <ul class="rows checks">
        {checked.length > 0 && (
          <li>
            <span class="tag good">checked</span> {checked.join(', ')}
          </li>
        )}
        {gaps.map(({ name, status, note }) => (
          <li key={name}>
            <span class={status === 'error' ? 'tag failed' : 'tag'}>{LABELS[status]}</span> <b>{name}</b>{' '}
            <span class="dim">{note}</span>
          </li>
        ))}
      </ul>
    </Panel>
  )
}
