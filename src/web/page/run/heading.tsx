import type { VNode } from 'preact'
import type { TraceSummary } from '../../../findings/trace-summary.ts'
import { formatCount, plural } from '../../../support/text.ts'
import type { Run } from '../../api/runs.ts'
import { dollars, duration, exactTime, shortCount, shortValue, waste, whose } from '../format.ts'
import { JaegerLink, Link } from '../parts/link.tsx'
import { EndingTag, Stat } from '../parts/panel.tsx'
import { toRunsWith } from '../state/filters.ts'
import { OUT_OF_RUN, place } from '../state/place.ts'
import { useTitle } from '../state/title.ts'

type Amount = 'input_tokens' | 'output_tokens' | 'cost_usd'

/** Unknown if it is unknown for any trace that called a model. */
function totalOf(traces: readonly TraceSummary[], key: Amount): number | null {
  const counted = traces.filter((trace) => trace.llm_calls > 0 || trace[key] !== null)
  if (counted.length === 0 || counted.some((trace) => trace[key] === null)) return null
  return counted.reduce((sum, trace) => sum + (trace[key] ?? 0), 0)
}

const VIEW_NAMES = new Map<string | undefined, string>([
  ['runs', 'Runs'],
  ['compare', 'Comparison'],
])

export function BackLink(): VNode {
  return (
    <Link to={OUT_OF_RUN} class="dim" data-key="u">
      ← {VIEW_NAMES.get(place.value.view) ?? 'Overview'}
    </Link>
  )
}

export function Heading({ run, trace, jaegerUrl }: { run: Run; trace: TraceSummary; jaegerUrl: string | null }): VNode {
  const { traces, omitted_traces: omitted } = run
  const title = whose(trace.service, trace.agent ?? trace.name)
  const count = (key: 'llm_calls' | 'tool_calls' | 'errors') => traces.reduce((sum, each) => sum + each[key], 0)
  const startTime = (traces[0] ?? trace).start_time
  const endMs = Math.max(...traces.map(({ end_time }) => Date.parse(end_time)))
  const output = totalOf(traces, 'output_tokens')
  useTitle(title)
  return (
    <header class="heading">
      <div class="who">
        <BackLink />
        <div class="title">
          <h1 class="clip">{title}</h1>
          <EndingTag trace={trace} />
          <JaegerLink base={jaegerUrl} traceId={trace.trace_id} />
        </div>
        <p class="dim">
          {exactTime(startTime)} · <code>{trace.trace_id}</code>
          {trace.conversation_id !== null && (
            <>
              {' '}
              · {plural(traces.length, 'trace')} {omitted > 0 && `(of ${formatCount(traces.length + omitted)})`} in
              conversation <code>{trace.conversation_id}</code>
            </>
          )}
        </p>
        <p class="dimensions">
          {Object.entries(trace.dimensions).map(([name, value]) => (
            <Link
              key={name}
              to={toRunsWith({ [`dimension.${name}`]: value })}
              class="tag clip"
              title="List the runs that share it"
            >
              {name} {shortValue(name, value)}
            </Link>
          ))}
        </p>
      </div>
      <dl class="stats">
        <Stat label="Took" value={duration(endMs - Date.parse(startTime))}>
          {count('errors') > 0 && plural(count('errors'), 'error')}
        </Stat>
        <Stat label="Model calls" value={formatCount(count('llm_calls'))}>
          {plural(count('tool_calls'), 'tool call')}
        </Stat>
        <Stat label="Tokens in" value={shortCount(totalOf(traces, 'input_tokens'))}>
          {output !== null && `${shortCount(output)} out`}
        </Stat>
        <Stat label="Cost" value={dollars(totalOf(traces, 'cost_usd'))}>
          {run.totals.wasted_tokens + run.totals.wasted_usd > 0 && `${waste(run.totals)} wasted`}
        </Stat>
      </dl>
    </header>
  )
}
