import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { describeWaste } from '../../../findings/describe.ts'
import { isDismissed } from '../../../findings/dismissed.ts'
import { formatCount } from '../../../support/text.ts'
import type { MarkedFinding } from '../../api/marks.ts'
import { Evidence } from '../evidence/evidence.tsx'
import type { ViewProps } from '../evidence/view.ts'
import { percent } from '../format.ts'
import { MarkButton } from '../parts/mark-button.tsx'
import { Badge, MarkTags, Panel } from '../parts/panel.tsx'
import { Prose } from '../parts/prose.tsx'
import { go } from '../state/place.ts'

const FIRST_LISTED = 8

function Marking({ finding }: { finding: MarkedFinding }): VNode {
  const { id, mark, muted, muted_by: mutedBy, detector, kind, subject, service } = finding
  const pattern = `${detector}/${kind}${subject ? ` about ${subject}` : ''} in ${service}`
  const asBefore = { mute: mutedBy === 'text' ? 'text' : muted } as const
  const button = (verdict: 'right' | 'wrong', label: string) => (
    <MarkButton
      findingId={id}
      change={{ verdict: mark === verdict ? 'none' : verdict }}
      done={mark === verdict ? `Took the mark off ${detector}/${kind}` : `Marked ${detector}/${kind} as ${verdict}`}
      undo={{ verdict: mark }}
      aria-pressed={mark === verdict}
      data-key={verdict[0]}
    >
      {label}
    </MarkButton>
  )
  return (
    <div class="marking">
      {button('right', 'Right')}
      {button('wrong', 'Wrong')}
      <MarkButton
        findingId={id}
        change={{ mute: !muted }}
        done={`${muted ? 'Unmuted' : 'Muted'} ${pattern}`}
        undo={asBefore}
        title={`${muted ? 'Alert again' : 'Never alert'} on ${pattern}`}
        data-key="m"
      >
        {muted ? 'Unmute' : 'Mute'} pattern
      </MarkButton>
      <MarkButton
        findingId={id}
        change={{ mute: 'text' }}
        done={`Muted one text of ${pattern}`}
        undo={asBefore}
        title={`Of ${pattern}, silence only this text`}
      >
        Mute only this text
      </MarkButton>
    </div>
  )
}

function Card({
  finding,
  isOpen,
  follows,
  jumpTo,
}: { finding: MarkedFinding; isOpen: boolean; follows: boolean } & Pick<ViewProps, 'jumpTo'>): VNode {
  return (
    <li
      class={`finding${isOpen ? ' open' : ''}${follows ? ' follows' : ''}${isDismissed(finding) ? ' dismissed' : ''}`}
    >
      <button
        type="button"
        class="row"
        aria-expanded={isOpen}
        data-row={isOpen ? 'current' : 'opens'}
        onClick={() => go({ finding: finding.id, span: undefined }, 'replace')}
      >
        {follows && <span class="dim">then</span>}
        <Badge severity={finding.severity} />
        <b>
          {finding.detector}/{finding.kind}
        </b>
        {finding.subject && <code class="clip">{finding.subject}</code>}
        <span class="clip dim grow">{!isOpen && <Prose text={finding.message} />}</span>
        <MarkTags finding={finding} />
      </button>
      {isOpen && (
        <div class="body">
          <p class="message">
            <Prose text={finding.message} />
          </p>
          <Evidence evidence={finding.evidence} jumpTo={jumpTo} />
          <p>
            <b>Try:</b> <Prose text={finding.advice} />
          </p>
          <footer>
            <span class="dim">
              {[describeWaste(finding), `Confidence ${percent(finding.confidence)}`].filter(Boolean).join(' · ')}
            </span>
            {jumpTo(finding.span_id)}
            <Marking finding={finding} />
          </footer>
        </div>
      )}
    </li>
  )
}

interface Props extends Pick<ViewProps, 'jumpTo'> {
  readonly findings: readonly MarkedFinding[]
  /** The ids of those that came of a finding above them. */
  readonly followers: ReadonlySet<string>
  readonly open: MarkedFinding | undefined
}

export function Findings({ findings, followers, open, jumpTo }: Props): VNode {
  const [showsAll, setShowsAll] = useState(false)
  const listed = findings.filter((finding, at) => showsAll || at < FIRST_LISTED || finding === open)
  const more = listed.length < findings.length && (
    <button type="button" class="link" onClick={() => setShowsAll(true)}>
      Show all {formatCount(findings.length)}
    </button>
  )
  return (
    <Panel title="Findings" aside={more}>
      {findings.length === 0 && <p class="nothing">Nothing was found by the checks that ran.</p>}
      <ul class="rows">
        {listed.map((finding) => (
          <Card
            key={finding.id}
            finding={finding}
            isOpen={finding === open}
            follows={followers.has(finding.id)}
            jumpTo={jumpTo}
          />
        ))}
      </ul>
    </Panel>
  )
}
