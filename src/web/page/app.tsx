import type { VNode } from 'preact'
import type { About } from '../api/about.ts'
import { CompareView } from './compare/compare.tsx'
import { OverviewView } from './overview/overview.tsx'
import { Header } from './parts/header.tsx'
import { UndoBar } from './parts/mark-button.tsx'
import { Pending } from './parts/panel.tsx'
import { SignIn } from './parts/sign-in.tsx'
import { RunView } from './run/run.tsx'
import { RunsView } from './runs/runs.tsx'
import { session } from './state/api.ts'
import { useShortcuts } from './state/keyboard.ts'
import { useLiveUpdates } from './state/live.ts'
import { place, useSpot } from './state/place.ts'
import { useResource } from './state/resource.ts'

function SignedIn(): VNode {
  const { trace, view } = place.value
  const about = useResource<About>('about')
  useLiveUpdates()
  useShortcuts()
  useSpot()
  if (!about.data) return <Pending error={about.error} />
  if (trace) return <RunView key={trace} traceId={trace} about={about.data} />
  if (view === 'compare') return <CompareView about={about.data} />
  return view === 'runs' ? <RunsView about={about.data} /> : <OverviewView about={about.data} />
}

export function App(): VNode {
  const isSignedOut = session.value === 'signed-out'
  return (
    <>
      <Header />
      <main>{isSignedOut ? <SignIn /> : <SignedIn />}</main>
      {!isSignedOut && <UndoBar />}
    </>
  )
}
