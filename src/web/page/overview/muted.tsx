import type { VNode } from 'preact'
import type { Mark } from '../../../store/index.ts'
import { MarkButton } from '../parts/mark-button.tsx'
import { Panel } from '../parts/panel.tsx'
import { useResource } from '../state/resource.ts'

const POLL_MS = 30_000

export function Muted(): VNode | null {
  const mutes = useResource<{ mutes: Mark[] }>('mutes', { everyMs: POLL_MS, isKept: true }).data?.mutes ?? []
  if (mutes.length === 0) return null
  return (
    <Panel title="Muted patterns" aside="Stored, but never alert">
      <ul class="rows">
        {mutes.map(({ finding_id, detector, kind, service, subject, obeyed, text_digest }) => (
          <li key={finding_id} class="row mute">
            <div class="what">
              <b class="clip">
                {detector}/{kind}
              </b>
              <span class="clip dim">{subject ? `${subject} in ${service}` : service}</span>
            </div>
            {text_digest && <span class="tag">one text</span>}
            {obeyed && <span class="tag">even if obeyed</span>}
            <MarkButton
              findingId={finding_id}
              change={{ mute: false }}
              done={`Unmuted ${detector}/${kind} in ${service}`}
              undo={{ mute: text_digest ? 'text' : true }}
            >
              Unmute
            </MarkButton>
          </li>
        ))}
      </ul>
    </Panel>
  )
}
