import type { ComponentChildren, VNode } from 'preact'
import type { Severity } from '../../../detectors/incident.ts'
import type { Ending, TraceSummary } from '../../../findings/trace-summary.ts'
import type { MarkedFinding } from '../../api/marks.ts'
import { ago, exactTime } from '../format.ts'

export function Panel(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section class="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <div class="aside">{props.aside}</div>
      </header>
      {props.children}
    </section>
  )
}

export function Failure({ error }: { error: string | undefined }): VNode | null {
  return error === undefined ? null : (
    <p class="notice failure" role="alert">
      {error}
    </p>
  )
}

/** In place of what has yet to load. */
export function Pending({ error }: { error: string | undefined }): VNode {
  return error === undefined ? <p class="nothing loading">Loading…</p> : <Failure error={error} />
}

export function Stat(props: { label: string; value: string; children?: ComponentChildren }): VNode {
  return (
    <div class="stat">
      <dt>{props.label}</dt>
      <dd class="value">{props.value}</dd>
      <dd class="detail">{props.children}</dd>
    </div>
  )
}

/** Each severity has a shape of its own, so that colour is never the only sign. */
export function Badge({ severity, children }: { severity: Severity; children?: ComponentChildren }): VNode {
  return (
    <span class={`badge ${severity}`} title={severity}>
      {children ?? severity}
    </span>
  )
}

export function Ago({ time }: { time: string }): VNode {
  return (
    <time dateTime={time} title={exactTime(time)}>
      {ago(time)}
    </time>
  )
}

const ENDING_TAGS: Partial<Record<Ending, readonly [label: string, meaning: string]>> = {
  open: ['not ended', 'Its root span has not arrived'],
  unanswered: ['no answer', 'The last model call asked for tools, or said nothing'],
  truncated: ['cut off', 'It ended at the token limit'],
  failed: ['failed', 'It ended in an error'],
}

/** Nothing for a run that ended as it should. */
export function EndingTag({ trace }: { trace: Pick<TraceSummary, 'ended' | 'ending'> }): VNode | null {
  const [label, meaning] = ENDING_TAGS[trace.ended ? (trace.ending ?? 'unknown') : 'open'] ?? []
  return label === undefined ? null : (
    <span class={trace.ending === 'failed' ? 'tag failed' : 'tag'} title={meaning}>
      {label}
    </span>
  )
}

export function MarkTags({ finding }: { finding: Pick<MarkedFinding, 'mark' | 'muted'> }): VNode {
  return (
    <>
      {finding.mark !== 'none' && <span class="tag">marked {finding.mark}</span>}
      {finding.muted && <span class="tag">muted</span>}
    </>
  )
}
