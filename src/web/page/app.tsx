import type { VNode } from 'preact'
import type { About } from '../api/about.ts'
import { OverviewView } from './overview/overview.tsx'
import { Header } from './parts/header.tsx'
import { Pending } from './parts/panel.tsx'
import { SignIn } from './parts/sign-in.tsx'
import { RunView } from './run/run.tsx'
import { session } from './state/api.ts'
import { useShortcuts } from './state/keyboard.ts'
import { useLiveUpdates } from './state/live.ts'
import { place } from './state/place.ts'
import { useResource } from './state/resource.ts'

function SignedIn(): VNode {
  const { trace } = place.value
  const about = useResource<About>('about')
  useLiveUpdates()
  useShortcuts()
  if (!about.data) return <Pending error={about.error} />
  return trace ? <RunView key={trace} traceId={trace} about={about.data} /> : <OverviewView about={about.data} />
}

export function App(): VNode {
  const isSignedOut = session.value === 'signed-out'
  return (
    <>
      <Header />
      <main>{isSignedOut ? <SignIn /> : <SignedIn />}</main>
    </>
  )
}
