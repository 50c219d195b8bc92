import type { VNode } from 'preact'
import { type CheckStatus, NOTHING_TO_CHECK, type TraceSummary } from '../../../findings/trace-summary.ts'
import { Panel } from '../parts/panel.tsx'
import { Prose } from '../parts/prose.tsx'

const LABELS: Record<CheckStatus, string> = {
  checked: 'checked',
  partial: 'in part',
  pending: 'catching up',
  no_data: 'no data',
  no_model: 'no model',
  disabled: 'off',
  error: 'failed',
}

interface Check {
  readonly name: string
  readonly status: CheckStatus
  readonly note: string
}

const namesOf = (checks: readonly Check[]): string => checks.map(({ name }) => name).join(', ')

function Reason({ name, note }: Check): VNode {
  return (
    <>
      <b>{name}</b>{' '}
      <span class="dim">
        <Prose text={note} />
      </span>
    </>
  )
}

export function Checks({ trace, isOneOfMany }: { trace: TraceSummary; isOneOfMany: boolean }): VNode {
  const all = Object.entries(trace.checks).map(([name, status]) => ({
    name,
    status,
    note: trace.check_notes[name] ?? '',
  }))
  const checked = all.filter(({ status }) => status === 'checked')
  const idle = all.filter(({ note }) => note.startsWith(NOTHING_TO_CHECK))
  const gaps = all.filter((check) => !checked.includes(check) && !idle.includes(check))
  return (
    <Panel
      title="Checks"
      aside={`${checked.length} of ${all.length} ran in full${isOneOfMany ? ' on this trace' : ''}`}
    >
      <ul class="rows checks">
        {checked.length > 0 && (
          <li>
            <span class="tag good">{LABELS.checked}</span> {namesOf(checked)}
          </li>
        )}
        {gaps.map((check) => (
          <li key={check.name}>
            <span class={check.status === 'error' ? 'tag failed' : 'tag'}>{LABELS[check.status]}</span>{' '}
            <Reason {...check} />
          </li>
        ))}
        {idle.length > 0 && (
          <li>
            <details>
              <summary>
                <span class="tag">nothing to check</span> {namesOf(idle)} <span class="link">Why?</span>
              </summary>
              {idle.map((check) => (
                <p key={check.name}>
                  <Reason {...check} />
                </p>
              ))}
            </details>
          </li>
        )}
      </ul>
    </Panel>
  )
}
