import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../../../support/errors.ts'
import type { MarkChange } from '../../api/marks.ts'
import { mark } from '../state/live.ts'

interface Props {
  readonly findingId: string
  readonly change: MarkChange
  readonly 'aria-pressed'?: boolean
  readonly title?: string
  readonly children: ComponentChildren
}

export function MarkButton({ findingId, change, ...rest }: Props): VNode {
  const [error, setError] = useState<string>()
  const onClick = () =>
    mark(findingId, change).then(
      () => setError(undefined),
      (failure) => setError(messageOf(failure)),
    )
  return (
    <>
      <button type="button" onClick={onClick} {...rest} />
      {error && (
        <span class="failed" role="alert">
          Not saved: {error}
        </span>
      )}
    </>
  )
}
