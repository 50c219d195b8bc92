import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../../../support/errors.ts'
import { signIn } from '../state/api.ts'
import { useTitle } from '../state/title.ts'
import { Failure } from './panel.tsx'

export function SignIn(): VNode {
  const [error, setError] = useState<string>()
  useTitle('Sign in')
  const onSubmit = (event: SubmitEvent): void => {
    event.preventDefault()
    const token = String(new FormData(event.currentTarget as HTMLFormElement).get('token')).trim()
    signIn(token).catch((failure) => setError(messageOf(failure)))
  }
  return (
    <form class="panel intro sign-in" onSubmit={onSubmit}>
      <h1>Sign in</h1>
      <p>
        Enter one of the tokens in <code>page.bearer_tokens</code>. This browser keeps it until you sign out.
      </p>
      <input
        name="token"
        type="password"
        aria-label="Token"
        placeholder="Token"
        autocomplete="current-password"
        required
      />
      <button type="submit" class="primary">
        Sign in
      </button>
      <Failure error={error} />
    </form>
  )
}
