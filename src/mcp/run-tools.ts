import { z } from 'zod'
import { createMapper } from '../dialects/index.ts'
import { createCatalog } from '../models/catalog.ts'
import { Mutes } from '../server/mutes.ts'
import { findTrace } from '../store/reading/find-trace.ts'
import { RUN_ORDERS } from '../store/run-list.ts'
import { Marks } from '../web/api/marks.ts'
import { listRuns } from '../web/api/run-list.ts'
import { Runs } from '../web/api/runs.ts'
import type { StepRow } from '../web/api/steps.ts'
import { defineTool, filterInput, filterOf, type ToolContext } from './tool.ts'

const FINDINGS_SHOWN = 10
const STEPS_SHOWN = 25
const STEPS_BEFORE_ONSET = 3

const traceId = z.string().describe('A trace id, or its first digits.')
const offset = z.number().int().min(0)

const marksOf = ({ store }: ToolContext): Marks => new Marks(store, new Mutes(store))

function runsOf(context: ToolContext): Runs {
  const { config, store } = context
  const reading = { mapper: createMapper(config.mapping), catalog: createCatalog(config.catalog) }
  return new Runs(store, { ...reading, detectors: config.plan.detectors }, marksOf(context))
}

export const searchRuns = defineTool({
  name: 'search_runs',
  description:
    'Lists runs with their first message, ending, cost and findings. A filter on findings keeps the runs that have one.',
  input: filterInput.extend({
    text: z
      .string()
      .max(500)
      .optional()
      .describe('Words of the first message or of a finding, a conversation id, a user, or the start of a trace id.'),
    sort: z.enum(RUN_ORDERS).default('start').describe('The greatest comes first.'),
    limit: z.number().int().min(1).max(25).default(10),
    offset: offset.default(0),
  }),
  async run(input, context) {
    const { text, sort, limit, offset } = input
    const { runs, total } = await listRuns(context.store, marksOf(context), {
      ...filterOf(input),
      text,
      sort,
      limit,
      offset,
    })
    return { total, runs: runs.map(({ spans: _spans, logs: _logs, dialects: _dialects, ...run }) => run) }
  },
})

function inBrief(step: StepRow, index: number): object {
  const { trace_id, span_ids, number, agent, name, input, output, failed, tokens } = step
  return { index, number, agent, name, input, output, failed, tokens, trace_id, span_id: span_ids[0] }
}

export const getRun = defineTool({
  name: 'get_run',
  description: `Reads one run: its findings with their evidence and what to try, causes first, and ${STEPS_SHOWN} of its steps in brief.`,
  input: z.strictObject({
    trace_id: traceId,
    from_step: offset
      .optional()
      .describe('The index of the first step to show. By default just before the first finding began.'),
  }),
  async run(input, context) {
    const id = await findTrace(context.store, input.trace_id)
    const runs = runsOf(context)
    const { traces, findings, stories, totals } = await runs.summary(id)
    const { steps: ownSteps, nodes } = await runs.steps(id)
    const steps = ownSteps.length > 0 ? ownSteps : nodes
    const told = stories.flatMap(({ cause, consequences }) =>
      [cause, ...consequences].flatMap((each) => {
        const finding = findings.find((other) => other.id === each)
        return finding
          ? { ...finding, caused_by: each === cause ? undefined : cause, url: context.links.toFinding(finding) }
          : []
      }),
    )
    const onset = steps.findIndex(({ span_ids }) => span_ids.includes(told[0]?.onset_span_id ?? ''))
    const from = input.from_step ?? Math.max(0, Math.min(onset - STEPS_BEFORE_ONSET, steps.length - STEPS_SHOWN))
    const { check_notes: _notes, ...trace } = traces.find(({ trace_id }) => trace_id === id) ?? { check_notes: {} }
    return {
      url: context.links.toRun(id),
      trace,
      traces_in_conversation: traces.length,
      totals,
      findings: told.slice(0, FINDINGS_SHOWN).map(({ dimensions: _dimensions, ...finding }) => finding),
      total_steps: steps.length,
      steps: steps.slice(from, from + STEPS_SHOWN).map((step, at) => inBrief(step, from + at)),
    }
  },
})

export const getStep = defineTool({
  name: 'get_step',
  description:
    "Reads what was captured of one step: the user's words, reasoning, the answer, and each call's arguments and result.",
  input: z.strictObject({
    trace_id: traceId,
    span_id: z.string().describe('Any span of the step.'),
    from_character: offset
      .default(0)
      .describe('Where in each text to begin, to read on after a cut. Up to 50,000 are kept.'),
  }),
  async run({ trace_id, span_id, from_character }, context) {
    const texts = await runsOf(context).texts(await findTrace(context.store, trace_id), span_id.toLowerCase())
    return { texts: texts.map((part) => ({ ...part, text: part.text.slice(from_character) })) }
  },
})
