import type { VNode } from 'preact'
import { session, signOut } from '../state/api.ts'
import { SHORTCUTS } from '../state/keyboard.ts'
import { connection } from '../state/live.ts'
import { go, TO_OVERVIEW, toRun } from '../state/place.ts'
import { theme, toggleTheme } from '../state/theme.ts'
import { Link } from './link.tsx'

function OpenTrace(): VNode {
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault()
    const form = event.currentTarget as HTMLFormElement
    go(toRun(String(new FormData(form).get('trace')).trim().toLowerCase()))
    form.reset()
    form.querySelector('input')?.blur()
  }
  return (
    <form onSubmit={onSubmit}>
      <input
        name="trace"
        placeholder="Trace id"
        aria-label="Open a trace by its id"
        data-key="/"
        autocomplete="off"
        required
        pattern="\s*[0-9a-fA-F]{32}\s*"
        title="32 hexadecimal digits"
      />
    </form>
  )
}

export function Header(): VNode {
  const state = connection.value
  const current = session.value
  const isDark = theme.value === 'dark'
  return (
    <header class="top">
      <Link to={TO_OVERVIEW} class="brand">
        <img src="icon.svg" alt="" width="18" height="18" />
        spanwatch
      </Link>
      <span class={`connection ${state ?? ''}`} role="status">
        {state && (state === 'live' ? 'Live' : 'Reconnecting…')}
      </span>
      {current !== 'signed-out' && <OpenTrace />}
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
