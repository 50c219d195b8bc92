import type { VNode } from 'preact'
import { overdue, session, signOut } from '../state/api.ts'
import { toView, withoutFilters } from '../state/filters.ts'
import { SHORTCUTS } from '../state/keyboard.ts'
import { connection } from '../state/live.ts'
import { go, OUT_OF_RUN, place, toRun } from '../state/place.ts'
import { theme, toggleTheme } from '../state/theme.ts'
import { Link } from './link.tsx'

const WHOLE_TRACE_ID = /^[\da-f]{32}$/i
const VIEWS = [
  [undefined, 'Overview'],
  ['runs', 'Runs'],
  ['compare', 'Compare'],
] as const

/** It looks through all runs, whatever the filters are. */
function Search(): VNode {
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault()
    const form = event.currentTarget as HTMLFormElement
    const q = String(new FormData(form).get('q')).trim()
    go(WHOLE_TRACE_ID.test(q) ? toRun(q.toLowerCase()) : { ...withoutFilters(), ...OUT_OF_RUN, view: 'runs', q })
    form.reset()
    form.querySelector('input')?.blur()
  }
  return (
    <form onSubmit={onSubmit}>
      <input
        name="q"
        placeholder="Search all runs"
        aria-label="Search all runs"
        data-key="/"
        autocomplete="off"
        required
      />
    </form>
  )
}

function Connection(): VNode {
  const state = connection.value !== 'offline' && overdue.value > 0 ? 'overdue' : connection.value
  return (
    <span class={`connection ${state ?? ''}`} role="status">
      {state && { live: 'Live', offline: 'Reconnecting…', overdue: 'Not answering…' }[state]}
    </span>
  )
}

export function Header(): VNode {
  const { view, trace } = place.value
  const current = session.value
  const isDark = theme.value === 'dark'
  return (
    <header class="top">
      <Link to={toView(undefined)} class="brand" aria-label="spanwatch">
        <img src="icon.svg" alt="" width="18" height="18" />
        <span class="wide-only">spanwatch</span>
      </Link>
      {current !== 'signed-out' && (
        <nav aria-label="Views">
          {VIEWS.map(([name, label]) => (
            <Link key={label} to={toView(name)} class="tab" aria-current={!trace && view === name}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <Connection />
      {current !== 'signed-out' && <Search />}
      <button type="button" class="quiet" onClick={toggleTheme}>
        {isDark ? 'Light' : 'Dark'}
      </button>
      <button type="button" class="quiet wide-only" popovertarget="shortcuts" data-key="?">
        Keys
      </button>
      {current === 'signed-in' && (
        <button type="button" class="quiet" onClick={signOut}>
          Sign out
        </button>
      )}
      <dl id="shortcuts" popover="auto">
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={keys}>
            <dt>
              {keys.split(/ +/).map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
    </header>
  )
}
