import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import { messageOf } from '../../../support/errors.ts'
import { lastMarking, type Marking, mark, undo } from '../state/marks.ts'

interface Props {
  readonly 'aria-pressed'?: boolean
  readonly title?: string
  readonly children: ComponentChildren
}

function SaveButton({ save, ...rest }: Props & { save: () => Promise<void> }): VNode {
  const [error, setError] = useState<string>()
  const onClick = () =>
    save().then(
      () => setError(undefined),
      (failure) => setError(messageOf(failure)),
    )
  return (
    <>
      <button type="button" onClick={onClick} data-saves {...rest} />
      {error && (
        <span class="failed" role="alert">
          Not saved: {error}
        </span>
      )}
    </>
  )
}

export function MarkButton({ findingId, change, done, undo, ...rest }: Props & Marking): VNode {
  return <SaveButton save={() => mark({ findingId, change, done, undo })} {...rest} />
}

export function UndoBar(): VNode {
  const marking = lastMarking.value
  return (
    <div aria-live="polite">
      {marking && (
        <p class="undo">
          <span class="clip">{marking.done}</span>
          <SaveButton save={() => undo(marking)} data-key="z">
            Undo
          </SaveButton>
        </p>
      )}
    </div>
  )
}
