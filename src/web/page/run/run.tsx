import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { isDismissed } from '../../../findings/dismissed.ts'
import type { TraceSummary } from '../../../findings/trace-summary.ts'
import { plural } from '../../../support/text.ts'
import type { About } from '../../api/about.ts'
import type { Run, Steps } from '../../api/runs.ts'
import type { StepRow } from '../../api/steps.ts'
import { quotationsOf } from '../evidence/evidence.tsx'
import { Failure, Panel, Pending } from '../parts/panel.tsx'
import { Prose } from '../parts/prose.tsx'
import { go, place } from '../state/place.ts'
import { useResource } from '../state/resource.ts'
import { Checks } from './checks.tsx'
import { Findings } from './findings.tsx'
import { BackLink, Heading } from './heading.tsx'
import { Placement } from './placement.ts'
import { SimilarityMap } from './similarity-map.tsx'
import { StepDetail, stepName } from './step-detail.tsx'
import { StepList } from './step-list.tsx'
import { ContextChart, CostChart } from './usage-charts.tsx'

const POLL_MS = 2000
const LEAST_STEPS_FOR_MAP = 3
const NO_STEPS: readonly StepRow[] = []

/** The finding that a link means: a link can outlive a finding that another took over from. */
function latestIdOf(given: string, { findings, withdrawn }: Run): string {
  const start = given.trim().toLowerCase()
  const ids = new Set([[...findings, ...withdrawn].find(({ id }) => id.startsWith(start))?.id ?? given])
  // The loop reaches the ids that it adds.
  for (const id of ids) ids.add(withdrawn.find((each) => each.id === id)?.superseded_by ?? id)
  return [...ids].at(-1) ?? given
}

function Absent({ findingId, run }: { findingId: string; run: Run }): VNode {
  const known = run.withdrawn.find(({ id }) => id === findingId)
  return (
    <p class="notice">
      {known?.status === 'retracted' ? (
        <Prose text={`Later spans disproved this ${known.detector}/${known.kind} finding: ${known.message}`} />
      ) : (
        `This run has no finding with the id ${findingId}.`
      )}
    </p>
  )
}

function RunBody({ run, trace, jaegerUrl }: { run: Run; trace: TraceSummary; jaegerUrl: string | null }): VNode {
  const { trace_id: traceId } = trace
  const current = place.value
  const version = run.traces.map(({ spans, logs }) => spans + logs).join()
  const checkStates = run.traces.map(({ checks }) => Object.values(checks).includes('pending')).join()
  const loaded = useResource<Steps>(`runs/${traceId}/steps`, { version })
  const { steps: ownSteps = NO_STEPS, nodes = NO_STEPS } = loaded.data ?? {}
  // A graph may have nothing but nodes, which then stand in for steps.
  const hasOnlyNodes = ownSteps.length === 0 && nodes.length > 0
  const steps = hasOnlyNodes ? nodes : ownSteps
  const placement = useMemo(() => new Placement(steps), [steps])
  const findings = useMemo(() => {
    const byId = new Map(run.findings.map((finding) => [finding.id, finding]))
    return run.stories
      .flatMap(({ cause, consequences }) => [cause, ...consequences])
      .flatMap((id) => byId.get(id) ?? [])
  }, [run])
  const followers = new Set(run.stories.flatMap(({ consequences }) => consequences))
  const signs = useMemo(
    () => placement.signsOf(findings.filter((finding) => !isDismissed(finding))),
    [placement, findings],
  )

  const askedId = current.finding && latestIdOf(current.finding, run)
  const asked = findings.find(({ id }) => id === askedId)
  const open = asked ?? findings.find(({ trace_id }) => trace_id === traceId) ?? findings[0]
  const openPlace = useMemo(() => open && placement.placeOf(open), [placement, open])
  const firstOfTrace = Math.max(
    0,
    steps.findIndex(({ trace_id }) => trace_id === traceId),
  )
  const selected = placement.indexOf(current.span) ?? openPlace?.at ?? firstOfTrace
  const nodeAt = (spanId: string | undefined) => nodes.find(({ span_ids }) => span_ids[0] === spanId)
  const step = nodeAt(current.span ?? open?.span_id) ?? steps[selected]
  const shaded = openPlace && ([openPlace.members[0] ?? 0, openPlace.members.at(-1) ?? 0] as const)
  const shared = { steps, selected, onSelect: (index: number) => go({ span: steps[index]?.span_ids[0] }, 'replace') }

  const jumpTo = (spanId: string): VNode | null => {
    const target = nodeAt(spanId) ?? steps[placement.indexOf(spanId) ?? -1]
    const show = (): void => {
      go({ span: spanId }, 'replace')
      document.querySelector('.texts')?.scrollIntoView({ block: 'nearest' })
    }
    return target ? (
      <button type="button" class="link" onClick={show}>
        Show {stepName(target)}
      </button>
    ) : null
  }

  return (
    <div class="columns">
      <div class="stack">
        {askedId && !asked && <Absent findingId={askedId} run={run} />}
        <Findings findings={findings} followers={followers} open={open} jumpTo={jumpTo} />
        <Panel
          title={hasOnlyNodes ? 'Nodes' : 'Steps'}
          aside={steps.length > 0 && plural(steps.length, hasOnlyNodes ? 'node' : 'step')}
        >
          {(!loaded.data || loaded.error) && <Pending error={loaded.error} />}
          {loaded.data && !step && (
            <p class="nothing">None of its spans is a model call, a tool call or a retrieval.</p>
          )}
          {step && <StepList signs={signs} {...shared} />}
        </Panel>
        {step && <StepDetail step={step} needles={open ? quotationsOf(open.evidence) : []} jaegerUrl={jaegerUrl} />}
      </div>
      <div class="stack">
        {ownSteps.length >= LEAST_STEPS_FOR_MAP && (
          <SimilarityMap traceId={traceId} version={version + checkStates} {...shared} />
        )}
        {ownSteps.length > 1 && (
          <>
            <ContextChart shaded={shaded} {...shared} />
            <CostChart shaded={shaded} {...shared} />
          </>
        )}
        <Checks trace={trace} isOneOfMany={run.traces.length > 1} />
      </div>
    </div>
  )
}

export function RunView({ traceId, about }: { traceId: string; about: About }): VNode {
  const { data: run, error } = useResource<Run>(`runs/${encodeURIComponent(traceId)}`, { everyMs: POLL_MS })
  const trace = run?.traces.find(({ trace_id }) => trace_id === traceId.toLowerCase())
  if (!run || !trace)
    return (
      <div class="stack">
        <BackLink />
        <Pending error={error} />
      </div>
    )
  return (
    <div class="stack">
      <Heading run={run} trace={trace} jaegerUrl={about.jaeger_url} />
      <Failure error={error} />
      <RunBody run={run} trace={trace} jaegerUrl={about.jaeger_url} />
    </div>
  )
}
