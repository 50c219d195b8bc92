import { z } from 'zod'
import { DAY_MS } from '../support/time.ts'
import { defineTool, filterInput, filterOf } from './tool.ts'

const DEFAULT_DAYS = 7

export const listProblems = defineTool({
  name: 'list_problems',
  description:
    'Lists the patterns of findings, worst first, with how many runs each hit, what it wasted, what to try and its latest run. ' +
    `Without "since" it covers the last ${DEFAULT_DAYS} days that have runs.`,
  input: filterInput.extend({ limit: z.number().int().min(1).max(25).default(10) }),
  async run(input, { store, config, links }) {
    const asked = filterOf(input)
    const { overviews } = store
    const end = Math.min(Date.now(), new Date(asked.until ?? (await overviews.extent())?.last ?? Date.now()).getTime())
    const filter = { ...asked, since: asked.since ?? end - DEFAULT_DAYS * DAY_MS }
    const problems = await overviews.problems(filter, input.limit)
    const { traces: runs, cost_usd } = await overviews.traceTotals(filter)
    return {
      since: new Date(filter.since).toISOString(),
      runs,
      cost_usd,
      totals: await overviews.totals(filter),
      problems: problems.map(({ dismissed: _none, ...problem }) => ({
        ...problem,
        advice: config.plan.detectors.find(({ name }) => name === problem.detector)?.kinds[problem.kind]?.advice,
        url: links.toFinding(problem.latest),
      })),
    }
  },
})
