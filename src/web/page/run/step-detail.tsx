import type { VNode } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { formatCount } from '../../../support/text.ts'
import type { StepRow, StepText } from '../../api/steps.ts'
import { exactTime } from '../format.ts'
import { Highlighted } from '../parts/highlighted.tsx'
import { JaegerLink } from '../parts/link.tsx'
import { Panel, Pending } from '../parts/panel.tsx'
import { useResource } from '../state/resource.ts'

const LABELS: Record<StepText['role'], string> = {
  user: 'User',
  reasoning: 'Reasoning',
  answer: 'Model',
  arguments: 'Call',
  result: 'Result',
  error: 'Error',
  query: 'Query',
  document: 'Document',
  state: 'State',
}
const ABOVE_MARK_PX = 40

function Text({ part: { role, name, text, length }, needles }: { part: StepText; needles: readonly string[] }): VNode {
  const box = useRef<HTMLPreElement>(null)
  useLayoutEffect(() => {
    box.current?.scrollTo(0, (box.current.querySelector('mark')?.offsetTop ?? 0) - ABOVE_MARK_PX)
  }, [text, needles.join()])
  return (
    <div>
      <dt>
        {LABELS[role]}
        {name && <code class="clip">{name}</code>}
      </dt>
      <dd>
        <pre ref={box} dir="auto" class={role === 'error' ? 'failed' : undefined}>
          {text === '' ? <i class="dim">Empty</i> : <Highlighted text={text} needles={needles} />}
        </pre>
        {length > text.length && (
          <span class="dim">
            The first {formatCount(text.length)} of {formatCount(length)} characters.
          </span>
        )}
      </dd>
    </div>
  )
}

export function stepName({ number, inside_tool, kind, name }: StepRow): string {
  if (kind === 'node') return `node ${name}`
  return inside_tool ? `a step inside ${inside_tool}` : `step ${formatCount(number)}`
}

export function StepDetail(props: { step: StepRow; needles: readonly string[]; jaegerUrl: string | null }): VNode {
  const { trace_id, span_ids, output, agent, start_time } = props.step
  const path = `runs/${trace_id}/texts?span_id=${span_ids[0]}`
  const { data, error, isStale } = useResource<{ texts: StepText[] }>(path, { version: `${span_ids.length} ${output}` })
  const aside = (
    <>
      <span class="clip">{[agent, exactTime(start_time)].filter(Boolean).join(' · ')}</span>
      <JaegerLink base={props.jaegerUrl} traceId={trace_id} spanId={span_ids[0]} />
    </>
  )
  return (
    <Panel title={`Content of ${stepName(props.step)}`} aside={aside}>
      {(!data || error) && <Pending error={error} />}
      {data?.texts.length === 0 && (
        <p class="nothing">No content was captured. “spanwatch doctor” says how to turn that on.</p>
      )}
      <dl class="texts" aria-busy={isStale}>
        {data?.texts.map((part, at) => (
          <Text key={at} part={part} needles={props.needles} />
        ))}
      </dl>
    </Panel>
  )
}
